/** Records that Topicwise itself fetched from a topic. */
export interface OwnRead {
  at: number;
  topic: string;
  bytes: number;
  /** What the metrics showed as read from the topic on that day, before this read. */
  sentBefore?: number;
}
