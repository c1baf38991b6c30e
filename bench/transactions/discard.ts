import { groupBy } from '../../src/model/collections.ts';
import { demand } from '../../src/model/evidence.ts';
import type { KafkaAccess } from '../../src/model/kafka-access.ts';
import {
  HEADER_BYTES,
  int64At,
  LAST_OFFSET_DELTA_AT,
  LENGTH_AT,
  LENGTH_PREFIX_BYTES,
  viewOf,
} from '../../src/sources/kafka/batches/format.ts';
import { connectKafka } from '../../src/sources/kafka/connection.ts';
import { fetchPartitions } from '../../src/sources/kafka/fetch.ts';
import { readOffsets } from '../../src/sources/kafka/offsets.ts';
import { orThrow } from '../../src/sources/kafka/refusals.ts';

const LANES = 8;
const FETCH_BYTES = 4 * 2 ** 20;

/** Fetches a whole topic and reads no more of it than the next offset. Gives the seconds that took. */
export async function fetchAndDiscard(access: KafkaAccess, topic: string): Promise<number> {
  const kafka = await connectKafka(access);
  const ranges = [...(await readOffsets(kafka, [topic])).values()].flatMap(demand);
  const startedAt = performance.now();
  const lanes = groupBy(ranges, ({ partition }) => partition % LANES);
  await Promise.all(
    [...lanes.values()].map(async (lane) => {
      const memory = Buffer.alloc(2 * FETCH_BYTES);
      const allocate = (bytes: number) => memory.subarray(0, bytes);
      for (const { partition, start, end } of lane) {
        for (let offset = start; offset < end; ) {
          const [answer] = await fetchPartitions(kafka, [{ topic, partition, offset }], {
            maxBytes: FETCH_BYTES,
            allocate,
          });
          offset = offsetAfter(orThrow(answer).batches);
        }
      }
    }),
  );
  kafka.close();
  return (performance.now() - startedAt) / 1000;
}

function offsetAfter(batches: Buffer): number {
  const view = viewOf(batches);
  let last = 0;
  for (let at = 0; at + HEADER_BYTES <= batches.length; at += LENGTH_PREFIX_BYTES + view.getInt32(at + LENGTH_AT)) {
    if (at + LENGTH_PREFIX_BYTES + view.getInt32(at + LENGTH_AT) <= batches.length) last = at;
  }
  return int64At(view, last) + view.getInt32(last + LAST_OFFSET_DELTA_AT) + 1;
}
