import type { Advice, SavingTotals } from '../../model/advice.ts';
import { formatBytes, plural } from '../../model/format.ts';
import { formatMoney } from '../../model/money.ts';
import type { AdviceResult } from '../../workflows/advise/advise.ts';
import { paragraphs, styled, table, wrapped } from '../terminal.ts';
import { moneyOrBlank } from './findings.ts';

const MOST_ROWS = 15;

export function renderAdvice({ advice, savings, file }: AdviceResult, nameOf: (id: string) => string): string {
  return paragraphs(
    wrapped(adviceSummary(advice, savings) || 'There is no advice on what is in use.'),
    advice.length > 0 && adviceTable(advice, nameOf),
    `The reasons and risks are in ${file}.`,
  );
}

function adviceTable(advice: Advice[], nameOf: (id: string) => string): string {
  const rows = advice
    .slice(0, MOST_ROWS)
    .map(({ monthlySaving, estimated, kind, name, clusterId, proposed }) => [
      `${estimated && monthlySaving ? '~' : ''}${moneyOrBlank(monthlySaving)}`,
      kind.replace('_', ' '),
      name,
      nameOf(clusterId),
      proposed,
    ]);
  const columns = [
    { title: 'a month', align: 'right' as const },
    { title: 'kind' },
    { title: 'name', maxWidth: 36 },
    { title: 'where', maxWidth: 18 },
    { title: 'proposed', maxWidth: 36 },
  ];
  const more = advice.length - rows.length;
  return `${table(columns, rows, '  ')}${more > 0 ? `\n  ${styled('dim', `and ${plural(more, 'other')}`)}` : ''}`;
}

/** Empty where there is no advice. */
export function adviceSummary(advice: Advice[], totals: SavingTotals): string {
  if (advice.length === 0) return '';
  const { adviceMonthly, estimatedMonthly, monthly, billMonthly, cashMonthly, oneOff, unpriced } = totals;
  const changes = `${plural(advice.length, 'change')} to what is in use`;
  const share = billMonthly ? `, ${Math.floor((monthly / billMonthly) * 100)}% of the bill` : '';
  const estimate = estimatedMonthly > 0 ? ` (${formatMoney(estimatedMonthly)} of it estimated)` : '';
  const lead =
    adviceMonthly > 0
      ? `${changes} would save ${formatMoney(adviceMonthly)} a month${estimate}.`
      : `${changes} would lower the load, and no bill that is known.`;
  return [
    styled('bold', lead),
    monthly > 0 && `With the waste, that is ${formatMoney(monthly)} a month${share}.`,
    oneOff > 0 && `Another ${formatMoney(oneOff)} is saved once.`,
    cashMonthly !== undefined && `Under the commitment, ${formatMoney(cashMonthly)} a month of it is cash.`,
    totals.fixedStorageBytes > 0 &&
      `${formatBytes(totals.fixedStorageBytes)} would be freed on a fixed bill, which falls only when hardware goes.`,
    unpriced > 0 && adviceMonthly > 0 && `No price is known for ${plural(unpriced, 'change')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
