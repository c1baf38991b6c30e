/** What frameworks put into a transactional id. */

/** `<application.id>-<process UUID>-<thread>`, or before Kafka 4 also `<application.id>-<subtopology>_<partition>`. */
const STREAMS_ID = /^(.+)-(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}-\d+|\d+_\d+)$/s;
const STREAMS_TOPIC = /-(?:changelog|repartition|subscription-(?:registration|response)(?:-\d+)?-topic)$/i;
const INSTANCE_ID = /^(.+)-\d+$/s;
const CONNECT_LEADER_ID = /^connect-cluster-(.+)$/s;

const DASH = 0x2d;
const ZERO = 0x30;
const LONGEST_NUMBER_DIGITS = 15;

export function streamsApplicationOf(transactionalId: string): string | undefined {
  return STREAMS_ID.exec(transactionalId)?.[1];
}

export function isStreamsInternalTopic(topic: string): boolean {
  return STREAMS_TOPIC.test(topic);
}

/** `billing` for `billing-3`: the id of a connector's task, or of one instance among several. */
export function withoutInstanceNumber(transactionalId: string): string | undefined {
  return INSTANCE_ID.exec(transactionalId)?.[1];
}

/** The leader of an exactly-once Connect cluster writes its configs under `connect-cluster-<worker group>`. */
export function workerGroupLedBy(transactionalId: string): string | undefined {
  return CONNECT_LEADER_ID.exec(transactionalId)?.[1];
}

/** The parts of a name that end before one of its dashes, longest first: `a-b` and `a` for `a-b-c`. */
export function prefixesOf(name: string): string[] {
  return [...name.matchAll(/(?<=.)-/gs)].map(({ index }) => name.slice(0, index)).reverse();
}

/** Takes apart Flink's `<prefix>-<subtask>-<checkpoint>` where it lies, since there can be millions. */
export class NumberedId {
  prefixLength = 0;
  subtask = 0;
  counter = 0;
  private at = 0;

  read(view: DataView, start: number, length: number): boolean {
    this.at = start + length;
    this.counter = this.readNumberBackwards(view, start);
    if (this.counter < 0) return false;
    this.subtask = this.readNumberBackwards(view, start);
    this.prefixLength = this.at - start;
    return this.subtask >= 0 && this.prefixLength > 0;
  }

  /** Reads `-<digits>` that ends at `at`, and leaves `at` on the dash. -1 for anything else. */
  private readNumberBackwards(view: DataView, start: number): number {
    let value = 0;
    for (let digits = 0, scale = 1; digits <= LONGEST_NUMBER_DIGITS && this.at > start; digits++, scale *= 10) {
      const byte = view.getUint8(--this.at);
      if (byte === DASH && digits > 0) return value;
      if (byte < ZERO || byte > ZERO + 9) break;
      value += (byte - ZERO) * scale;
    }
    return -1;
  }
}

export interface NumberedParts {
  prefix: string;
  subtask: number;
  counter: number;
}

/** A Streams id whose UUID happens to end in digits is not one. */
export function numberedPartsOf(transactionalId: string): NumberedParts | undefined {
  if (!/\d-\d+$/.test(transactionalId.slice(-20)) || STREAMS_ID.test(transactionalId)) return undefined;
  const bytes = Buffer.from(transactionalId);
  const id = new NumberedId();
  if (!id.read(new DataView(bytes.buffer, bytes.byteOffset), 0, bytes.length)) return undefined;
  return { prefix: bytes.toString('utf8', 0, id.prefixLength), subtask: id.subtask, counter: id.counter };
}
