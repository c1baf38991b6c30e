/** A stretch in which nothing used a thing. */
export interface Silence {
  since: number;
  /** The last look that confirmed it. */
  until: number;
  /**
   * The longest step between two looks that only our own clock measured. It is left out of the stretch, so that a
   * clock that jumped cannot make a proof.
   */
  doubtMs: number;
}

/** What all looks so far have shown of one schema version, connector or statement. */
export interface Watch {
  /** It was used at this time, or shortly before. */
  lastLifeAt?: number;
  silence?: Silence;
}

/** What a metrics service remembers of one connector or statement. */
export interface History {
  /** The start of the span that was asked for. */
  from: number;
  /** By the start of each UTC day on which the service reports it at all, the records that it moved. */
  recordsByDay: ReadonlyMap<number, number>;
}
