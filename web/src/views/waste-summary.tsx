import type { ReactNode } from 'react';
import { sumOf } from '../../../src/model/collections.ts';
import type { Verdict } from '../../../src/model/finding.ts';
import { KINDS } from '../../../src/model/kinds.ts';
import { formatMoney } from '../../../src/model/money.ts';
import { isOrAre, plural } from '../../../src/text/format.ts';
import type { WasteView } from '../../../src/views/shapes.ts';
import { Empty } from '../components/empty.tsx';

const LIST = new Intl.ListFormat('en-GB');

export function countOf({ kinds }: WasteView, verdict: Verdict): number {
  return sumOf(kinds, ({ counts }) => counts[verdict]);
}

function phraseOf(waste: WasteView, verdict: Verdict, ending: string): string {
  const parts = waste.kinds.flatMap(({ kind, counts }) =>
    counts[verdict] > 0 ? plural(counts[verdict], KINDS[kind].noun) : [],
  );
  return parts.length === 0 ? '' : `${LIST.format(parts)} ${isOrAre(countOf(waste, verdict))} ${ending}.`;
}

/** `12 topics and 1 connector are proven unused. 3 topics are quiet, and still to be confirmed.` */
export function candidatePhrase(waste: WasteView): string {
  const phrases = [
    phraseOf(waste, 'unused', 'proven unused'),
    phraseOf(waste, 'quiet', 'quiet, and still to be confirmed'),
  ];
  const unknown = countOf(waste, 'unknown');
  return (
    phrases.join(' ').trim() || (unknown > 0 ? `There is too little evidence to judge ${plural(unknown, 'item')}.` : '')
  );
}

/** The proven saving, or else the one that is still to be confirmed. */
export function SavingClaim({ waste: { saving, unconfirmed } }: { waste: WasteView }): ReactNode {
  if (saving) return <span className="good">{formatMoney(saving)} a month can be saved.</span>;
  return unconfirmed.saving ? <span>{formatMoney(unconfirmed.saving)} a month may be saved.</span> : undefined;
}

export function NotScanned(): ReactNode {
  return (
    <Empty wholePage title="Nothing has been scanned yet" command="topicwise scan">
      A scan reads your clusters and changes nothing. Its result appears here by itself. To look around first, run{' '}
      <code>topicwise demo</code>.
    </Empty>
  );
}
