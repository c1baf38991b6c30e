import { groupBy } from '../../model/collections.ts';
import { formatMoney, type Money } from '../../model/money.ts';
import type { ChangeReport, ItemReport, Place, RunSummary, StepReport } from '../../model/plan.ts';
import type { RetirementStatus } from '../../model/retirement.ts';
import { dayOf, isoTime } from '../../model/time.ts';
import { canBeUndone } from '../../retire/undoable.ts';
import { formatCount, plural } from '../../text/format.ts';
import { paragraphs, styled, table } from '../terminal.ts';

const STATUSES: ItemReport['status'][] = ['planned', 'done', 'unchanged', 'refused', 'failed'];

const HEADINGS: Record<ItemReport['status'], () => string> = {
  planned: () => styled('bold', 'To change:'),
  done: () => styled('green', 'Changed:'),
  unchanged: () => 'Left as they are:',
  refused: () => styled('yellow', 'Refused:'),
  failed: () => styled('red', 'Failed:'),
};

const OUTCOME_MARKS: Record<StepReport['outcome'], string> = {
  planned: '',
  done: '',
  needless: ' (somebody else had just done it)',
  failed: ' (failed)',
  unconfirmed: ' (not confirmed)',
  skipped: ' (not sent)',
};

const STILL_TO_UNDO =
  '`topicwise undo` will try the refused items again. To go on to an earlier run, give its number from `topicwise history`.';

function placeText({ kind, id, name }: Place): string {
  if (kind === 'registry' && name !== id) return `${name} (${id})`;
  return `${kind === 'flink' ? 'Flink in' : kind} ${name}${name === id ? '' : ` (${id})`}`;
}

function renderItem({ name, reason, forced, steps, notes }: ItemReport): string {
  const lines = [
    ...steps.map(({ description, outcome }) => `- ${description}${OUTCOME_MARKS[outcome]}`),
    ...(reason === undefined ? [] : [reason]),
    ...(forced === undefined ? [] : [styled('yellow', `Forced, despite: ${forced}`)]),
    ...notes,
  ];
  // A line break in a name must not be able to pass for another line of the plan.
  return [`  ${styled('bold', name)}`, ...lines.map((line) => `    ${line}`)]
    .map((line) => line.replaceAll('\n', ' '))
    .join('\n');
}

function renderItems(items: ItemReport[]): string {
  const byStatus = groupBy(items, ({ status }) => status);
  const sections = STATUSES.filter((status) => byStatus.has(status)).map((status) =>
    [HEADINGS[status](), ...(byStatus.get(status) ?? []).map(renderItem)].join('\n'),
  );
  return paragraphs(...sections);
}

function countsOf(items: ItemReport[]): string {
  const byStatus = groupBy(items, ({ status }) => status);
  const words = { planned: 'to change', done: 'changed', unchanged: 'unchanged', refused: 'refused', failed: 'failed' };
  const counts = STATUSES.flatMap((status) =>
    byStatus.has(status) ? `${formatCount(byStatus.get(status)?.length ?? 0)} ${words[status]}` : [],
  );
  return counts.join(', ') || 'nothing to do';
}

/** A plan, or what became of it. */
export function renderReport({ command, place, items, notes }: ChangeReport): string {
  return paragraphs(
    `${styled('bold', command)} on ${placeText(place)}`,
    items.length === 0 ? 'No item is chosen, so there is nothing to do.' : renderItems(items),
    notes.join('\n'),
    items.length > 0 && `${plural(items.length, 'item')}: ${countsOf(items)}.`,
  );
}

export function renderOutcome(report: ChangeReport): string {
  const { state, items, runId, command } = report;
  if (state === 'declined') return 'Nothing was changed.';
  if (state === 'listed') return paragraphs(items.map(renderItem).join('\n'), report.notes.join('\n'));
  const has = (wanted: ItemReport['status']): boolean => items.some(({ status }) => status === wanted);
  const canUndo = runId !== undefined && has('done') && canBeUndone(command);
  const closing = [
    state === 'planned' && 'This was a dry run: nothing was changed.',
    has('failed') && 'Run the same command again to finish.',
    command === 'undo' && state === 'applied' && has('refused') && STILL_TO_UNDO,
    canUndo && `This is run ${runId}. \`topicwise undo ${runId}\` takes back what it can.`,
  ];
  return [renderReport(report), ...closing.filter(Boolean)].join('\n');
}

export function renderHistory(runs: RunSummary[], olderCount: number): string {
  if (runs.length === 0) return 'Nothing has been changed from this workspace.';
  const titles = ['Run', 'When', 'Who', 'Command', 'Where', 'Status', 'Items'];
  const rows = runs.map(({ id, startedAt, actor, command, undoes, place, status, items }) => {
    const forced = items.filter((item) => item.forced !== undefined).length;
    const counts = countsOf(items) + (forced > 0 ? `, ${formatCount(forced)} forced` : '');
    return [String(id), isoTime(startedAt), actor, `${command} ${undoes ?? ''}`.trim(), place.id, status, counts];
  });
  return paragraphs(
    table(
      titles.map((title) => ({ title })),
      rows,
    ),
    `\`topicwise history RUN\` shows each step.${olderCount > 0 ? ` --limit shows the ${plural(olderCount, 'older run')}.` : ''}`,
  );
}

export function renderRun({ id, command, place, actor, startedAt, status, items }: RunSummary): string {
  return paragraphs(
    `Run ${id}: ${styled('bold', command)} on ${placeText(place)}, by ${actor} at ${isoTime(startedAt)} (${status})`,
    renderItems(items),
  );
}

export function renderRetirements(retirements: RetirementStatus[]): string {
  if (retirements.length === 0) return 'No topic is being retired. `topicwise retire start` begins with a list.';
  const monthly = (amount: Money | undefined): string => (amount === undefined ? '' : formatMoney(amount));
  const rows = retirements.map((one) => [
    one.clusterName,
    one.topic,
    one.owner ?? '',
    one.stage,
    dayOf(one.endedAt ?? one.lockedAt ?? one.startedAt),
    monthly(one.stage === 'cancelled' || one.stage === 'recreated' ? undefined : one.expectedMonthlySaving),
    one.stage === 'deleted' ? monthly(one.confirmedMonthlySaving) || 'not billed yet' : '',
    one.next ? `${one.next.step} from ${isoTime(one.next.dueAt)}` : (one.reason ?? ''),
  ]);
  const texts = ['Cluster', 'Topic', 'Owner', 'Stage', 'Since'].map((title) => ({ title }));
  const amounts = ['Expected a month', 'Confirmed'].map((title) => ({ title, align: 'right' as const }));
  return table([...texts, ...amounts, { title: 'Next, or why' }], rows);
}
