import { groupBy } from '../../model/collections.ts';
import { SourceError } from '../../model/errors.ts';
import type { PartitionOffsets } from '../../model/inventory.ts';
import type { PartitionCut } from '../../model/log-samples.ts';
import type { KafkaConnection } from './connection.ts';
import { listOffsets } from './offsets.ts';
import { readLeaderSizes } from './sizes.ts';

export interface WantedCut {
  topic: string;
  partitions: PartitionOffsets[];
  retentionMs: number;
  segmentMs: number;
}

/** Where a shorter retention would cut each partition. No record is read. A topic with a partition that fails is absent. */
export async function readCuts(
  kafka: KafkaConnection,
  wanted: WantedCut[],
  now: number,
): Promise<Map<string, PartitionCut[]>> {
  const all = wanted.flatMap((cut) => cut.partitions.map((range) => ({ cut, range })));
  const offsetsAt = async (ageOf: (cut: WantedCut) => number): Promise<number[]> => {
    const queries = all.map(({ cut, range }) => ({
      topic: cut.topic,
      partition: range.partition,
      time: Math.max(0, Math.floor(now - ageOf(cut))),
    }));
    const answers = await listOffsets(kafka, queries);
    return all.map(({ range: { start, end } }, at) => {
      const answer = answers[at];
      if (!answer || answer instanceof SourceError) return Number.NaN;
      return answer.offset < 0 ? end : Math.min(end, Math.max(start, answer.offset));
    });
  };
  const [cutoffs, before, halfways, sizeOf] = await Promise.all([
    offsetsAt(({ retentionMs }) => retentionMs),
    offsetsAt(({ retentionMs, segmentMs }) => retentionMs + segmentMs),
    offsetsAt(({ retentionMs }) => retentionMs / 2),
    readLeaderSizes(
      kafka,
      wanted.map(({ topic }) => topic),
    ),
  ]);
  const cuts = all.map(({ cut: { topic }, range }, at) => ({
    topic,
    ...range,
    cutoff: cutoffs[at] ?? Number.NaN,
    segmentBefore: before[at] ?? Number.NaN,
    halfway: halfways[at] ?? Number.NaN,
    bytes: sizeOf({ topic, partition: range.partition }),
  }));
  const isWhole = (ofTopic: PartitionCut[]): boolean =>
    ofTopic.every(({ cutoff, segmentBefore, halfway }) => !Number.isNaN(cutoff + segmentBefore + halfway));
  return new Map([...groupBy(cuts, ({ topic }) => topic)].filter(([, ofTopic]) => isWhole(ofTopic)));
}
