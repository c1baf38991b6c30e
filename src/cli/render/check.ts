import type { CheckedChange, CheckReport } from '../../model/topic-change.ts';
import {
  clientsOf,
  editsOf,
  evidenceLines,
  OUTCOME_WORDS,
  oneLine,
  placeOf,
  reasonsOf,
  signedMoney,
  summaryOf,
  titleOf,
} from '../../report/check.ts';
import { someOf } from '../../text/format.ts';
import { paragraphs, styled } from '../terminal.ts';

const COLOURS = { unsafe: 'red', unchecked: 'yellow', passed: 'green' } as const;

export function renderCheck(report: CheckReport): string {
  const blindspots = report.blindspots.map(
    (one) => `${styled('yellow', 'Not checked')}: ${oneLine([placeOf(one), one.detail].filter(Boolean).join(': '))}`,
  );
  return paragraphs(
    report.changes.map(renderChange).join('\n\n'),
    blindspots.join('\n'),
    [summaryOf(report), ...evidenceLines(report).map(oneLine)].join('\n'),
  );
}

function renderChange(change: CheckedChange): string {
  const { outcome, address, monthlyDifference, unpriced, owner, readers, writers } = change;
  const rows: [string, string | undefined][] = [
    ['Where', [address, placeOf(change)].filter(Boolean).join(', ')],
    ['Change', editsOf(change)],
    ['A month', [signedMoney(monthlyDifference), unpriced].filter(Boolean).join('. ')],
    ['Owner', owner ?? 'none known'],
    ['Readers', clientsOf(readers, change)],
    ['Writers', clientsOf(writers, change)],
    ['Used by', someOf(change.usedBy, 5)],
    ...reasonsOf(change).map((reason): [string, string] => ['Why', reason]),
  ];
  return [
    `${styled(COLOURS[outcome], OUTCOME_WORDS[outcome])}: ${oneLine(titleOf(change))}`,
    ...rows.flatMap(([label, text]) => (text ? `  ${label.padEnd(8)} ${oneLine(text)}` : [])),
  ].join('\n');
}
