import { formatMoney, type Money, moneyColumn } from '../../model/money.ts';
import { CONFIRMATION_WORDS, type RealisedSaving, type SavingsResult } from '../../model/saving.ts';
import { dayOf } from '../../model/time.ts';
import { plural } from '../../text/format.ts';
import { paragraphs, table } from '../terminal.ts';

type Amount = 'expectedMonthly' | 'confirmedMonthly' | 'expectedOneOff' | 'confirmedOneOff';

const AMOUNTS: [title: string, field: Amount][] = [
  ['Expected a month', 'expectedMonthly'],
  ['Confirmed a month', 'confirmedMonthly'],
  ['Expected once', 'expectedOneOff'],
  ['Confirmed once', 'confirmedOneOff'],
];

const known = (amount: Money | undefined): string => (amount === undefined ? 'not known' : formatMoney(amount));

export function renderSavings({ items, totals }: SavingsResult): string {
  if (items.length === 0)
    return 'Nothing has been removed or resized from this workspace. `topicwise scan` finds what can be.';
  const amounts = AMOUNTS.filter(
    ([, field]) => field.endsWith('Monthly') || totals.expectedOneOff || totals.confirmedOneOff,
  );
  const cells = amounts.map(([, field]) => {
    const inCents = moneyColumn(items, (item) => item[field] ?? 0);
    return (item: RealisedSaving): string => {
      if (item[field] !== undefined) return inCents(item);
      if (field === 'expectedMonthly') return 'not priced';
      return field === 'confirmedMonthly' ? CONFIRMATION_WORDS[item.status] : '';
    };
  });
  const rows = items.map((item) => [
    dayOf(item.at),
    item.kind,
    item.name,
    item.clusterName,
    ...cells.map((cell) => cell(item)),
  ]);
  const reasons = new Set(items.filter(({ status }) => status !== 'confirmed').map(({ basis }) => basis));
  return paragraphs(
    table(
      [
        ...['Day', 'Kind', 'Name', 'Where'].map((title) => ({ title })),
        ...amounts.map(([title]) => ({ title, align: 'right' as const })),
      ],
      [...rows, ['Total', '', '', '', ...amounts.map(([, field]) => known(totals[field]))]],
    ),
    totals.confirmedMonthly !== undefined &&
      `The bill confirms ${formatMoney(totals.confirmedMonthly)} a month. What was expected of those changes: ${known(totals.expectedOfConfirmed)}.`,
    reasons.size > 0 &&
      [`Not in the confirmed total: ${plural(totals.tooEarly + totals.unmeasured, 'change')}.`, ...reasons].join(' '),
  );
}
