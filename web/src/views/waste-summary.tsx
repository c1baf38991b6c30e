import type { ReactNode } from 'react';
import { sumOf } from '../../../src/model/collections.ts';
import type { Verdict } from '../../../src/model/finding.ts';
import { plural } from '../../../src/model/format.ts';
import type { WasteView } from '../../../src/views/shapes.ts';
import { Empty } from '../components/empty.tsx';
import { KINDS } from '../components/findings.tsx';

const LIST = new Intl.ListFormat('en-GB');

export function countOf({ kinds }: WasteView, verdict: Verdict): number {
  return sumOf(kinds, ({ counts }) => counts[verdict]);
}

/** `12 topics and 1 connector are unused.` */
export function unusedPhrase(waste: WasteView): string {
  const parts = waste.kinds.flatMap(({ kind, counts }) =>
    counts.unused > 0 ? plural(counts.unused, KINDS[kind].noun) : [],
  );
  if (parts.length > 0) return `${LIST.format(parts)} ${countOf(waste, 'unused') === 1 ? 'is' : 'are'} unused.`;
  const unknown = countOf(waste, 'unknown');
  return unknown > 0 ? `There is too little evidence to judge ${plural(unknown, 'item')}.` : '';
}

export function NotScanned(): ReactNode {
  return (
    <Empty wholePage title="Nothing has been scanned yet" command="topicwise scan">
      A scan reads your clusters and changes nothing. Its result appears here by itself. To look around first, run{' '}
      <code>topicwise demo</code>.
    </Empty>
  );
}
