/** The fetches of one topic in a few minutes. Kafka counts one for each partition of a request, a follower's too. */
export interface FetchRate {
  /** Undefined where fetches are not scraped, or a counter was reset. */
  perSecond: number | undefined;
  /** A client, as opposed to a follower, has fetched from it since its leader started. */
  hadClient: boolean;
  /** Bytes were sent, so the fetches may be those of a reader that has finished, such as Topicwise. */
  sentBytes: boolean;
}

export interface FetchRates {
  /** By topic, the newest first. A topic that is absent was not fetched from. */
  windows: Map<string, FetchRate>[];
  /** By topic, a name for the leader and follower of each replica that follows. */
  links: Map<string, string[]>;
}
