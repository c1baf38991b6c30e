import { unique } from '../../model/collections.ts';
import type { Drift } from '../../model/declaration.ts';
import { formatCount } from '../../text/format.ts';

const WORDS: Record<Drift['kind'], string> = {
  absent: 'declared and absent',
  undeclared: 'live and undeclared',
  differs: 'with other settings',
};

export function driftLine(drift: Drift[]): string {
  const counts = Object.entries(WORDS).flatMap(([kind, words]) => {
    const topics = unique(drift.filter((one) => one.kind === kind).map((one) => `${one.clusterId} ${one.topic}`));
    return topics.length > 0 ? `${formatCount(topics.length)} ${words}` : [];
  });
  return counts.length > 0 ? `Topics that drift from Git: ${counts.join(', ')}.` : 'No drift from Git was found.';
}
