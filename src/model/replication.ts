/** A topic that a cluster link copies from another cluster. */
export interface Mirror {
  link: string;
  /** Undefined where the link does not name it. */
  sourceClusterId: string | undefined;
  sourceTopic: string;
  clusterId: string;
  topic: string;
  status: string;
}

/** A topic that Tableflow turns into a table. */
export interface TableflowTopic {
  topic: string;
  deadLetterTopic: string | undefined;
}
