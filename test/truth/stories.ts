/** The lives that an estate is made of. */

import { DAY_MS, HOUR_MS } from '../../src/model/time.ts';
import type { Dice } from './dice.ts';
import {
  append,
  bytesOf,
  CYCLE_DAYS,
  consume,
  DAYS,
  type Estate,
  FIRST_DAY,
  keptAt,
  type RealConnector,
  type RealGroup,
  type RealTopic,
  read,
  type Thing,
} from './estate.ts';

const [KiB, MiB] = [2 ** 10, 2 ** 20];
const STORIES_AN_ESTATE = 4;
const day = (index: number): number => FIRST_DAY + index * DAY_MS;
const [HISTORY_START, END, LONG_AGO] = [day(-130), day(DAYS + 1), day(-700)];

const RHYTHMS = {
  daily: () => true,
  weekday: (date: Date) => date.getUTCDay() % 6 !== 0,
  weekly: (date: Date, choice: number) => date.getUTCDay() === choice % 7,
  monthly: (date: Date, choice: number) => date.getUTCDate() === choice + 1,
  firstMonday: (date: Date) => date.getUTCDay() === 1 && date.getUTCDate() <= 7,
};
type Rhythm = keyof typeof RHYTHMS;
const ANY_RHYTHM = Object.keys(RHYTHMS) as Rhythm[];

/** What producers put in a record's timestamp. */
const STAMPS = {
  right: (at: number) => at,
  seconds: (at: number) => Math.floor(at / 1000),
  localTime: (at: number) => at + 9 * HOUR_MS,
  yearsAhead: (at: number) => at + 3650 * DAY_MS,
  backfill: (at: number) => at - 400 * DAY_MS,
};

class Author {
  readonly estate: Estate;
  readonly dice: Dice;
  readonly story: string;
  readonly name: string;

  constructor(estate: Estate, dice: Dice, story: string, name: string) {
    this.estate = estate;
    this.dice = dice;
    this.story = story;
    this.name = name;
  }

  times(rhythm: Rhythm = this.dice.pick(ANY_RHYTHM), until = END, from = HISTORY_START): number[] {
    const [timeOfDay, choice] = [this.dice.below(0, DAY_MS), this.dice.below(0, 28)];
    const all = Array.from({ length: (END - HISTORY_START) / DAY_MS }, (_, at) => HISTORY_START + at * DAY_MS);
    return all
      .filter((start) => RHYTHMS[rhythm](new Date(start), choice))
      .map((start) => start + timeOfDay)
      .filter((at) => at >= from && at < until);
  }

  /** Most things died over a cycle before the first scan. The others die shortly before it, or while it is watched. */
  death(): number {
    return this.dice.oneIn(3)
      ? this.dice.below(day(-CYCLE_DAYS), day(30))
      : this.dice.below(day(-90), day(-CYCLE_DAYS - 2));
  }

  topic(traits: Partial<RealTopic> = {}): RealTopic {
    const retentionMs = traits.compacted ? Infinity : this.dice.pick([1, 7, 7, 30, Infinity, Infinity]) * DAY_MS;
    const topic: RealTopic = {
      ...this.#thing('topic', this.name),
      createdAt: LONG_AGO,
      compacted: false,
      retentionMs,
      writes: [],
      reads: [],
      ...traits,
    };
    this.estate.topics.push(topic);
    return topic;
  }

  /** A topic that was filled long ago, and keeps its records. */
  archive(traits: Partial<RealTopic> = {}): RealTopic {
    const topic = this.topic({ retentionMs: Infinity, ...traits });
    append(topic, LONG_AGO, this.dice.pick([2 * KiB, 300 * KiB, 900 * MiB]));
    return topic;
  }

  produce(topic: RealTopic, times: number[], bytes = this.dice.pick([60, 100 * KiB, 50 * MiB])): RealTopic {
    const stampOf = this.dice.oneIn(3) ? this.dice.pick(Object.values(STAMPS)) : STAMPS.right;
    for (const at of times) append(topic, at, bytes, stampOf(at));
    return topic;
  }

  job(topic: RealTopic, times: number[], traits: Partial<RealGroup> = {}): RealGroup {
    const group = { ...this.#thing('group', `${this.name}-app`), topic, commits: [], joinedUntil: 0, ...traits };
    for (const at of times) consume(this.estate, group, at);
    this.estate.groups.push(group);
    return group;
  }

  /** Its members read each record at once. */
  service(topic: RealTopic, until = Infinity): RealGroup {
    const times = topic.writes.map(({ at }) => at + 1000).filter((at) => at < until);
    topic.neededUntil = until;
    return this.job(topic, times, { joinedUntil: until, neededUntil: until });
  }

  connector(type: RealConnector['type'], topic: RealTopic, config: Record<string, string>): RealConnector {
    const connector = {
      ...this.#thing('connector', `${this.name}-${type}`),
      type,
      config: new Map(Object.entries(config)),
    };
    connector.uses = topic.writes.map(({ at }) => at);
    this.estate.connectors.push(connector);
    return connector;
  }

  #thing(kind: Thing['kind'], name: string): Thing {
    return { kind, name, story: this.story, uses: [], emptyPolls: [], neededUntil: 0 };
  }
}

const STORIES: Record<string, (author: Author) => unknown> = {
  'a trickle': (a) => a.produce(a.topic(), a.times(), a.dice.below(20, 2 * KiB)),
  'a busy service': (a) => a.service(a.produce(a.topic(), a.times('daily'))),
  'a service that waits': (a) => a.service(a.archive()),
  'a scheduled writer and reader': (a) => a.job(a.produce(a.topic(), a.times()), a.times()),
  'a job on a topic that gets no writes': (a) => a.job(a.archive(), a.times()),
  'a job with no group that reads everything': (a) => {
    const topic = a.archive();
    for (const at of a.times()) read(topic, at, bytesOf(topic.writes));
  },
  'a job with no group that reads the last records': (a) => {
    const topic = a.archive();
    for (const at of a.times()) read(topic, at, KiB);
  },
  'a reader with no group that waits': (a) => a.archive({ waits: true }),
  'a table that is read at restarts': (a) => {
    const topic = a.archive({ compacted: true, neededUntil: Infinity });
    read(topic, a.dice.below(day(-200), END), bytesOf(topic.writes));
  },
  'the state of a Streams application': (a) => {
    const { name } = a.service(a.produce(a.topic(), a.times()));
    a.topic({ name: `${name}-totals-${a.dice.pick(['changelog', 'repartition'])}`, neededUntil: Infinity });
  },
  'a dead-letter topic': (a) => {
    const topic = a.produce(a.topic(), a.times());
    const group = a.dice.oneIn(2) ? a.service(topic) : a.job(topic, a.times());
    const name = a.dice.pick([`${topic.name}.DLT`, `${topic.name}-retry-1`, `dlq.${topic.name}`, `${group.name}-dlq`]);
    a.topic({ name, neededUntil: Infinity });
  },
  'an end of a mirror': (a) => {
    const link = a.estate.isCloud ? a.dice.pick(['source', 'mirror'] as const) : undefined;
    const topic = a.archive({ name: `east.${a.name}`, link, neededUntil: Infinity });
    if (link !== 'source' && a.dice.oneIn(2)) a.produce(topic, a.times());
    if (link) return;
    const mirror = 'org.apache.kafka.connect.mirror.MirrorSourceConnector';
    const config = { 'connector.class': mirror, 'source.cluster.alias': 'east', topics: a.name };
    a.connector('source', topic, config).waits = true;
  },
  'a connector with a topic for its errors': (a) => {
    const topic = a.produce(a.topic(), a.times());
    const errors = a.topic({ name: `${a.name}-unparsed`, neededUntil: Infinity });
    for (const { at, bytes } of topic.writes) read(topic, at, bytes);
    a.connector('sink', topic, {
      'connector.class': 'io.confluent.connect.s3.S3SinkConnector',
      topics: topic.name,
      'errors.deadletterqueue.topic.name': errors.name,
    });
  },
  'a connector that follows a database': (a) => {
    const busy = a.produce(a.topic({ name: `${a.name}.public.orders` }), a.times());
    a.archive({ name: `${a.name}.public.countries`, neededUntil: Infinity });
    const debezium = 'io.debezium.connector.postgresql.PostgresConnector';
    a.connector('source', busy, { 'connector.class': debezium, 'topic.prefix': a.name });
  },
  'a backfill': (a) => {
    const at = a.dice.below(day(-CYCLE_DAYS), END);
    append(a.topic(), at, 80 * MiB, STAMPS.backfill(at));
  },
  'a topic that comes back to life': (a) => {
    const [topic, times] = [a.archive(), a.times('daily', END, a.dice.below(day(-20), END))];
    if (a.dice.oneIn(2)) a.produce(topic, times);
    else for (const at of times) read(topic, at, bytesOf(topic.writes));
  },
  'a new topic': (a) => {
    const createdAt = a.dice.below(day(-20), day(40));
    a.produce(a.topic({ createdAt, neededUntil: Infinity }), a.times('daily', END, createdAt + 30 * DAY_MS));
  },

  'a topic that was never used': (a) => a.topic(),
  'a writer that stopped': (a) => a.produce(a.topic(), a.times(undefined, a.death())),
  'a table that nobody needs': (a) => a.archive({ compacted: true }),
  'a dead topic that somebody browses': (a) => {
    const [topic, at] = [a.archive(), a.dice.below(day(-CYCLE_DAYS), END)];
    topic.reads.push({ at, bytes: Math.min(20 * KiB, bytesOf(keptAt(topic, at)) / 4) });
  },
  'a service that was shut down, with its dead-letter topic': (a) => {
    const death = a.death();
    a.service(a.produce(a.topic(), a.times('daily', death - HOUR_MS)), death);
    a.topic({ name: `${a.name}.DLT`, neededUntil: death });
  },
  'a reader that left a busy topic': (a) => a.job(a.produce(a.topic(), a.times('daily')), a.times('daily', a.death())),
  'a reader that stopped before its writer': (a) => {
    const death = a.death();
    const topic = a.produce(a.topic(), a.times('daily', death));
    const group = a.job(topic, a.times('daily', death - 3 * DAY_MS));
    if (a.estate.offsetsRetentionMs > END - death) topic.deadHolder = group;
  },
  'a connector whose source dried up': (a) => {
    const topic = a.produce(a.topic(), a.times('daily', a.death()));
    const config = { 'connector.class': 'FileStreamSource', topic: topic.name };
    topic.deadHolder = a.connector('source', topic, config);
  },
};

export const STORY_NAMES = Object.keys(STORIES);

export function estateOf(dice: Dice): Estate {
  const isCloud = !dice.oneIn(2);
  const offsetsRetentionMs = (isCloud ? 7 : dice.pick([7, 365])) * DAY_MS;
  const estate: Estate = { isCloud, offsetsRetentionMs, topics: [], groups: [], connectors: [] };
  for (let index = 0; index < STORIES_AN_ESTATE; index++) {
    const story = dice.pick(STORY_NAMES);
    STORIES[story](new Author(estate, dice, story, `events${index}`));
  }
  return estate;
}
