import { groupBy } from '../../model/collections.ts';
import { SourceError } from '../../model/errors.ts';
import { type Amounts, addAmount } from '../../model/usage.ts';
import { someOf } from '../../text/format.ts';

/** Gives series to their topics, where an exporter or a relabelling rule has changed the case or punctuation of names. */
export class TopicLabels {
  readonly #topics: Set<string>;
  readonly #sized: Set<string>;
  readonly #alike: Map<string, string[]>;

  /** `sized` holds the labels that have a log size now. Every topic has one, so a name that it lacks was changed. */
  constructor(topics: string[], sized: Iterable<string>) {
    this.#topics = new Set(topics);
    this.#sized = new Set(sized);
    this.#alike = groupBy(topics, plainForm);
  }

  /** `sizedThen` holds the labels that had a log size at the time. Throws where a label may be one of several topics. */
  topicOf(label: string, sizedThen?: ReadonlyMap<string, unknown>): string {
    const isTopic = this.#topics.has(label);
    const hadOwnLog = isTopic || sizedThen?.has(label) === true;
    // A topic that has a log under its own name is not the one behind another log, such as a deleted topic's.
    const keepsItsName = (topic: string): boolean => hadOwnLog && (this.#sized.has(topic) || this.#sized.size === 0);
    const topics = (this.#alike.get(plainForm(label)) ?? []).filter((topic) => topic === label || !keepsItsName(topic));
    if (topics.length <= 1) return topics[0] ?? label;
    throw new SourceError(
      'failed',
      `The series in Prometheus with the topic label ${label} may belong to any of ${someOf(topics.toSorted())}.`,
      "Have the exporter and the relabelling rules keep topics' names as they are.",
    );
  }

  byTopic(byLabel: Amounts, sizedThen?: Amounts): Amounts {
    const amounts: Amounts = new Map();
    for (const [label, amount] of byLabel) addAmount(amounts, this.topicOf(label, sizedThen), amount);
    return amounts;
  }
}

function plainForm(name: string): string {
  return name.toLowerCase().replaceAll('"', '').replace(/[.-]/g, '_');
}
