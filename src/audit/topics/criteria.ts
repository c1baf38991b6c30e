export interface TopicCriteria {
  observationDays: number;
  bytesThreshold: number;
  checkLag: boolean;
  checkLastMessage: boolean;
  lastMessageThresholdDays: number;
}
