import type { BillLine } from '../../model/bill.ts';

/** The holders that Confluent charges for, as their line types begin. */
export type BilledHolder = 'TABLEFLOW' | 'FLINK' | 'CLUSTER_LINK';

/**
 * No role narrows the bill, so it can show an absence where a list cannot. It must have the cluster's own lines,
 * or it may be late or another organisation's. A statement or a link anywhere can reach this cluster.
 */
export function showsAbsent(
  lines: Pick<BillLine, 'resourceId' | 'lineType'>[],
  holder: BilledHolder,
  clusterId: string,
): boolean {
  const isOfAnotherCluster = (id: string): boolean => id.startsWith('lkc-') && id !== clusterId;
  const reaching = holder === 'TABLEFLOW' ? lines.filter(({ resourceId }) => !isOfAnotherCluster(resourceId)) : lines;
  return (
    lines.some(({ resourceId }) => resourceId === clusterId) &&
    !reaching.some(({ lineType }) => lineType.startsWith(holder))
  );
}
