import { createInterface } from 'node:readline';
import type { Acl, CommittedOffset } from '../../src/model/inventory.ts';
import { startKafkaClass } from './java.ts';

export interface TestTopic {
  name: string;
  partitions?: number;
  replicationFactor?: number;
  configs?: Record<string, string | number>;
}

export interface TestRecord {
  topic: string;
  /** 0 unless given. */
  partition?: number;
  key?: string | null;
  /** Null or absent makes a tombstone. */
  value?: string | null;
  timestamp?: number;
  headers?: [string, string | null][];
}

export type ReadRecord = Required<Omit<TestRecord, 'topic'>> & { offset: number };

export interface ProduceOptions {
  compression?: 'none' | 'gzip' | 'snappy' | 'lz4' | 'zstd';
  /** Sends the records in a transaction. The next call with the same id continues one that was left `open`. */
  transactionalId?: string;
  outcome?: 'commit' | 'abort' | 'open';
  /** Offsets to commit inside the transaction. */
  consumed?: { group: string; offsets: CommittedOffset[] };
}

export interface TestConsumer {
  group: string;
  topics: string[];
  /** `consumer` is KIP-848. */
  protocol?: 'classic' | 'consumer' | 'share';
  clientId?: string;
  /** False makes a stalled member, which holds its partitions and commits nothing. Otherwise it keeps caught up. */
  reads?: boolean;
}

/** A literal ALLOW for every host, unless told otherwise. Names are Kafka's: `TOPIC`, `DESCRIBE_CONFIGS`, `User:ann`. */
export type TestAcl = Pick<Acl, 'resourceType' | 'resourceName' | 'principal' | 'operation'> & Partial<Acl>;

export type JavaClients = ReturnType<typeof javaClients>;

/**
 * Builds and inspects a cluster through Kafka's own Java clients, so that tests never check our client against itself.
 * One JVM serves all calls, in order. A change has reached the broker by the time its call resolves.
 */
export function javaClients(bootstrap: string) {
  let session: ReturnType<typeof startSession> | undefined;
  let lastHandle = 0;

  async function call<T = void>(op: string, fields: object = {}): Promise<T> {
    session ??= startSession(bootstrap);
    return (await session).send({ op, ...fields }) as Promise<T>;
  }

  return {
    createTopics: (topics: (string | TestTopic)[]) =>
      call('createTopics', { topics: topics.map((topic) => (typeof topic === 'string' ? { name: topic } : topic)) }),
    deleteTopics: (topics: string[]) => call('deleteTopics', { topics }),
    setTopicConfigs: (topic: string, configs: TestTopic['configs']) => call('setTopicConfigs', { topic, configs }),
    /** Moves a partition's start up to `offset`, as retention does. */
    deleteRecords: (before: CommittedOffset) => call('deleteRecords', before),
    /** Gives the records' offsets. */
    produce: (records: TestRecord[], options: ProduceOptions = {}) =>
      call<number[]>('produce', { records, ...options }),
    commitOffsets: (group: string, offsets: CommittedOffset[]) => call('commitOffsets', { group, offsets }),
    /** Resolves once the member has partitions and, if it reads, has committed their ends. */
    async startConsumer(consumer: TestConsumer) {
      const handle = ++lastHandle;
      await call('startConsumer', { handle, ...consumer });
      return { stop: () => call('stopConsumer', { handle }) };
    },
    createAcls: (acls: TestAcl[]) => call('createAcls', { acls }),
    deleteAcls: (acls: TestAcl[]) => call('deleteAcls', { acls }),
    listAcls: () => call<Acl[]>('listAcls'),
    listTopics: () => call<string[]>('listTopics'),
    listGroups: () => call<string[]>('listGroups'),
    /** Only those set on the topic itself. */
    topicConfigs: (topic: string) => call<Record<string, string>>('topicConfigs', { topic }),
    committedOffsets: (group: string) => call<CommittedOffset[]>('committedOffsets', { group }),
    /** Every committed record, partition by partition. */
    readTopic: (topic: string) => call<ReadRecord[]>('readTopic', { topic }),
    close: async () => (await session)?.java.kill(),
  };
}

async function startSession(bootstrap: string) {
  const java = await startKafkaClass('Clients', [bootstrap]);
  const replies = createInterface({ input: java.child.stdout })[Symbol.asyncIterator]();

  async function send(command: { op: string }): Promise<unknown> {
    java.child.stdin.write(`${JSON.stringify(command)}\n`);
    const line = await replies.next();
    if (line.done) throw new Error(`The Java clients ended during ${command.op}:\n${java.output()}`);
    const { result, error } = JSON.parse(line.value);
    if (error) throw new Error(`${command.op} failed: ${error}`);
    return result ?? undefined;
  }

  return { java, send };
}
