import { type Closing, describeClosing, describeGaps } from '../../model/closing.ts';
import { formatMoney } from '../../model/money.ts';
import { isoTime } from '../../model/time.ts';
import type { ClosingReport } from '../../workflows/cost/close.ts';
import { paragraphs, styled, table } from '../terminal.ts';
import { renderCostReport } from './cost.ts';

export function renderClosing({ action, month, state, teams, closing }: ClosingReport): string {
  if (state === 'declined') return 'Nothing was changed.';
  if (state === 'unchanged')
    return `${teams.summary.closed.map(describeClosing)[0] ?? `${month} is not closed.`} Nothing was changed.`;
  if (!closing) {
    return paragraphs(
      renderCostReport(teams),
      action === 'close'
        ? `Closing ${month} freezes these figures. Later changes to its bill become adjustments in the first open month.`
        : `Reopening ${month} gives up these figures. It will follow the bill and the settings as they are now.`,
    );
  }
  const next =
    action === 'close'
      ? `topicwise cost export --month ${month} --by team --out FILE`
      : `topicwise cost show --month ${month} --by team`;
  return paragraphs(
    action === 'close' && renderCostReport(teams),
    styled('bold', describeClosing(closing)),
    styled('dim', `Next: \`${next}\`.`),
  );
}

export function renderClosings(closings: Closing[]): string {
  const rows = closings.map(({ month, at, actor, action, total, acceptedGaps }) => [
    month,
    isoTime(at),
    actor,
    `cost ${action}`,
    formatMoney(total),
    acceptedGaps ? describeGaps(acceptedGaps).join(' ') : '',
  ]);
  const titles = ['Month', 'When', 'Who', 'Command'].map((title) => ({ title }));
  return table([...titles, { title: 'Closed total', align: 'right' }, { title: 'Accepted gaps' }], rows);
}
