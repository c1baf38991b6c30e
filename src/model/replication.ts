/** A topic that a cluster link copies from another cluster. */
export interface Mirror {
  link: string;
  /** Undefined where the link does not name it. */
  sourceClusterId: string | undefined;
  /** Undefined where the link could not be listed. It is then `topic`, less any prefix that the link adds. */
  sourceTopic: string | undefined;
  clusterId: string;
  topic: string;
  status: string;
}

/** A topic that Tableflow turns into a table. */
export interface TableflowTopic {
  topic: string;
  deadLetterTopic: string | undefined;
}
