const DEFAULT_PARTITIONS = 50;
/** Beyond any setting that is seen in practice. */
const MOST_PARTITIONS = 10_000;

/** Where Kafka logs a transactional id or a group: by Java's hash of its name. */
export function coordinatorPartitionOf(name: string, partitionCount: number): number {
  let hash = 0;
  for (let at = 0; at < name.length; at++) hash = (Math.imul(hash, 31) + name.charCodeAt(at)) | 0;
  return (hash === -(2 ** 31) ? 0 : Math.abs(hash)) % partitionCount;
}

/**
 * The partitions that a copy of a log lacks. No file tells how many there were, but each name lies in the partition
 * that its hash gives, so there were at least as many as the first count that puts every sample where it was found.
 */
export function missingPartitions(present: number[], samples: { name: string; partition: number }[]): number[] {
  const copied = new Set(present);
  const least = Math.min(
    MOST_PARTITIONS,
    present.reduce((most, partition) => Math.max(most, partition + 1), 0),
  );
  const fits = (count: number): boolean =>
    samples.every(({ name, partition }) => coordinatorPartitionOf(name, count) === partition);
  // Names from the first 1, 2, 5, 10 or 25 partitions of 50 fit those counts too, so the default is tried first.
  let count = samples.length > 0 && fits(DEFAULT_PARTITIONS) ? Math.max(least, DEFAULT_PARTITIONS) : least;
  while (count <= MOST_PARTITIONS && !fits(count)) count++;
  // Where no count fits, the records were replayed into this topic, and their places tell nothing.
  const all = Array.from({ length: count > MOST_PARTITIONS ? least : count }, (_, partition) => partition);
  return all.filter((partition) => !copied.has(partition));
}
