import { centsAddingUp, formatMoney } from '../../model/money.ts';
import type { Anomalies, Anomaly, BurnDown, MonthOutlook, Outlook } from '../../model/outlook.ts';
import {
  anomalyCaveat,
  anomalySubject,
  anomalyTeams,
  BUDGET_WORDS,
  commitmentCaveat,
  commitmentOutcome,
  formatEstimate,
  monthCaveats,
  rangeText,
} from '../../model/outlook-text.ts';
import { plural, someOf } from '../../text/format.ts';
import { paragraphs, styled, table, wrapped } from '../terminal.ts';
import { periodText } from './cost-summary.ts';
import { moneyOrBlank } from './findings.ts';

const MOST_ANOMALIES = 10;

/** For the summary of a scan: the month, and the anomalies if there are any. */
export function outlookLines({ month, total, teams, commitment, anomalies: { found } }: Outlook): string[] {
  const { forecast, budget, status, missingDays } = total;
  const over = teams.filter((one) => one.status === 'over' || one.status === 'likely_over');
  const estimated = missingDays > 0 ? `, with ${plural(missingDays, 'day')} estimated` : '';
  const [dearest] = found;
  const ofMonth = [
    forecast && `${month} is heading for ${formatEstimate(forecast.expected)} (${rangeText(forecast)}${estimated}).`,
    status && `Budget ${formatEstimate(budget ?? 0)}: ${BUDGET_WORDS[status]}.`,
    over.length > 0 && `Over budget, or likely to be: ${someOf(over.map(({ team = '' }) => team))}.`,
    commitment && commitmentPhrase(commitment),
  ];
  return [
    ofMonth.filter(Boolean).join(' '),
    dearest
      ? `${plural(found.length, 'cost anomaly', 'cost anomalies')}${found.length > 1 ? ', the dearest' : ''}: ${anomalySubject(dearest)} (${anomalyTeams(dearest)}), ${formatEstimate(dearest.extra)} extra in ${dearest.lineType} since ${dearest.from}.`
      : '',
  ].filter(Boolean);
}

function commitmentPhrase({ outcome, runsOutOn, shortfall = 0, missingDays }: BurnDown): string {
  const phrases = {
    used_up: 'The commitment is used up',
    runs_out: `The commitment runs out about ${runsOutOn}`,
    shortfall: `The commitment falls about ${formatEstimate(shortfall)} short`,
    unknown: "The commitment's end is not known",
  };
  return `${phrases[outcome]}${missingDays > 0 ? ` (${plural(missingDays, 'day')} of its bill missing)` : ''}.`;
}

/** Teams that have no budget are listed only where the table above is by team. */
export function renderOutlook(outlook: Outlook, { everyTeam }: { everyTeam: boolean }): string {
  const teams = outlook.teams.filter(({ budget }) => everyTeam || budget !== undefined);
  const rows = [outlook.total, ...teams];
  return paragraphs(
    [monthTable(outlook.month, rows), ...monthCaveats(outlook, teams).map((text) => wrapped(text))].join('\n'),
    outlook.commitment && wrapped(commitmentText(outlook.commitment)),
    anomalyText(outlook.anomalies),
  );
}

function monthTable(month: string, rows: MonthOutlook[]): string {
  const cents = centsAddingUp(rows.slice(1).map(({ spent = 0 }) => spent));
  const hasBudgets = rows.some(({ budget }) => budget !== undefined);
  const titles = ['so far', 'forecast', 'range', ...(hasBudgets ? ['budget'] : [])];
  return table(
    [{ title: month, maxWidth: 30 }, ...titles.map((title) => ({ title, align: 'right' as const })), { title: '' }],
    rows.map(({ team, spent, forecast, budget, status }, at) => [
      team ?? 'the whole bill',
      spent === undefined ? 'no bill' : formatMoney(cents[at - 1] ?? spent),
      forecast ? formatEstimate(forecast.expected) : '',
      forecast && forecast.low < forecast.high ? rangeText(forecast) : '',
      ...(hasBudgets ? [moneyOrBlank(budget)] : []),
      status === 'over' || status === 'likely_over'
        ? styled('red', BUDGET_WORDS[status])
        : status
          ? BUDGET_WORDS[status]
          : '',
    ]),
  );
}

function commitmentText(commitment: BurnDown): string {
  const { amount, term, spent = 0, left } = commitment;
  const used = left === undefined ? '' : ` ${formatMoney(spent)} is used, and ${formatMoney(left)} is left.`;
  return [
    `The commitment is ${formatMoney(amount)} for ${periodText(term)}.${used}`,
    commitmentOutcome(commitment),
    commitmentCaveat(commitment),
  ]
    .filter(Boolean)
    .join(' ');
}

function anomalyText(anomalies: Anomalies): string {
  const { found, period } = anomalies;
  const count =
    found.length === 0 ? 'No anomaly was found in' : `${plural(found.length, 'anomaly', 'anomalies')} began in`;
  const shown = found.slice(0, MOST_ANOMALIES);
  return [
    styled('bold', `${count} ${periodText(period)}.`),
    shown.length > 0 && anomalyTable(shown),
    found.length > shown.length && `--json lists the other ${found.length - shown.length}.`,
    shown.some(({ provisional }) => provisional) && '+ The bill can still grow.',
    wrapped(anomalyCaveat(anomalies) ?? ''),
  ]
    .filter(Boolean)
    .join('\n');
}

function anomalyTable(found: Anomaly[]): string {
  const amounts = ['a day', 'usually', 'extra'].map((title) => ({ title, align: 'right' as const }));
  return table(
    [
      { title: 'what', maxWidth: 40 },
      { title: 'cluster', maxWidth: 20 },
      { title: 'line' },
      { title: 'team', maxWidth: 30 },
      { title: 'when' },
      ...amounts,
    ],
    found.map((one) => [
      anomalySubject(one),
      one.clusterName,
      one.lineType,
      anomalyTeams(one),
      one.ongoing ? `since ${one.from}` : periodText(one),
      formatMoney(one.dailyAmount),
      formatMoney(one.usualDailyAmount),
      `${formatMoney(one.extra)}${one.provisional ? '+' : ''}`,
    ]),
  );
}
