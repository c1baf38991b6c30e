/** What the brokers say exists now. Each part may be short of the truth, since listings are filtered by permission. */
export interface ClusterFacts {
  topics: string[];
  /** Asked about by name, and shown to be absent. */
  deletedTopics: Set<string>;
  consumerGroups: Set<string>;
  /** Topics of connectors that are shown not to be compacted, and so cannot hold Connect's offsets. */
  uncompactedTopics: Set<string>;
}

export function noClusterFacts(): ClusterFacts {
  return {
    topics: [],
    deletedTopics: new Set(),
    consumerGroups: new Set(),
    uncompactedTopics: new Set(),
  };
}
