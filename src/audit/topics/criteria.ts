export interface TopicCriteria {
  observationDays: number;
  cycleDays: number;
  bytesThreshold: number;
  /** The user chose the threshold, and so asks for topics with less traffic to be offered too. */
  excusesTrickles: boolean;
  checkLag: boolean;
  checkLastMessage: boolean;
  lastMessageThresholdDays: number;
}
