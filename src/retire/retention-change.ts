import { type Approval, wholeNumberIn } from '../model/approval.ts';
import type { Change } from '../model/change.ts';
import type { Evidence } from '../model/evidence.ts';
import { inPhase, type PlanItem, refused, unchanged, unlessObjected } from '../model/plan.ts';
import { DAY_MS } from '../model/time.ts';
import { formatSpan, plural, shellWord } from '../text/format.ts';
import type { TopicBackup } from './backup-plan.ts';

const SPAN = /^(?:keep\s+)?(\d{1,6})\s*(h|hours?|d|days?|w|weeks?)$/i;
const UNIT_MS: Record<string, number> = { h: DAY_MS / 24, d: DAY_MS, w: 7 * DAY_MS };

function keeping(ms: number): string {
  return ms < 0 ? 'keep for ever' : `keep ${formatSpan(ms)}`;
}

/** The `retention.ms` that a row asks for. A reviewer may have edited either of the two cells that state it. */
export function wantedRetention(row: Approval, floorDays: number): number | { refusal: string } {
  if (row.cells.get('kind')?.toLowerCase() !== 'retention')
    return { refusal: 'Only the retention rows of advice.csv can be applied. The others say what to do by hand.' };
  const [text, exact] = [row.cells.get('proposed'), wholeNumberIn(row, 'proposed_retention_ms')];
  const [, count, unit = ''] = SPAN.exec(text ?? '') ?? [];
  const isUnedited = exact !== undefined && (text === undefined || text === keeping(exact));
  const toMs = isUnedited ? exact : Number(count) * (UNIT_MS[unit.charAt(0).toLowerCase()] ?? Number.NaN);
  if (!Number.isSafeInteger(toMs)) return { refusal: 'Its proposed cell cannot be read. Write it as "keep 14 days".' };
  if (toMs < floorDays * DAY_MS)
    return { refusal: `It asks for less than the floor of ${plural(floorDays, 'day')}. See --retention-floor-days.` };
  if (exact !== undefined && exact > toMs)
    return {
      refusal: `Its proposed cell says ${formatSpan(toMs)}, and proposed_retention_ms says ${formatSpan(exact)}. Clear the one that you do not mean.`,
    };
  return toMs;
}

/** One topic that is still the one that its row is about, as it stands now. */
export interface RetentionFacts {
  row: Approval;
  toMs: number;
  topicId: string | undefined;
  /** Its effective `retention.ms`. */
  liveMs: number | undefined;
  overrides: Evidence<Map<string, string>> | undefined;
  /** From the rule that gave the advice. */
  objections: string[];
}

/** The change without its backup. `--force` overrides the rule's objections, and nothing else here. */
export function planRetention(facts: RetentionFacts, force: boolean): PlanItem {
  const { row, toMs, topicId, liveMs, overrides, objections } = facts;
  const { name, cells } = row;
  if (liveMs === undefined || !overrides?.measured)
    return refused(name, 'Its configs could not be read, so undo could not restore them. Grant DescribeConfigs on it.');
  if (liveMs === toMs) return unchanged(name, `It keeps ${formatSpan(toMs)} already.`);
  const listedMs = wholeNumberIn(row, 'current_retention_ms');
  if (listedMs === undefined ? cells.get('current') !== keeping(liveMs) : listedMs !== liveMs)
    return refused(
      name,
      `It is now set to ${keeping(liveMs)}, which the row does not say. Run \`topicwise advise\` again.`,
    );
  if (liveMs >= 0 && toMs > liveMs)
    return refused(name, 'That is longer than its present retention, and saves nothing.');
  const from = overrides.value.get('retention.ms');
  const change: Change = { action: 'set-retention', topic: name, topicId, from, to: String(toMs) };
  const notes = [
    `It is set to ${keeping(liveMs)}. The change destroys its records that are older than ${formatSpan(toMs)}.`,
  ];
  return unlessObjected({ name, steps: inPhase(1, [change]), notes }, objections, force);
}

/** `patch` takes the place of the call, for a topic that a file in Git declares. */
export function withBackup(
  item: PlanItem,
  { backup, refusal, notes }: TopicBackup,
  patch?: { step: Change; notes: string[] },
): PlanItem {
  if (refusal !== undefined) return refused(item.name, refusal);
  const undo = patch
    ? 'Nothing changes until the patch is applied. Reverting it restores the setting, and no record.'
    : 'Undo restores the setting, and no record.';
  const restore =
    backup &&
    `\`topicwise topics restore --from ${shellWord(backup.folder)} --as NAME\` brings the records back as another topic.`;
  return {
    ...item,
    steps: [
      ...inPhase(0, backup ? [{ action: 'back-up-records', backup, isInUse: true }] : []),
      ...(patch ? inPhase(1, [patch.step]) : item.steps),
    ],
    notes: [...item.notes, ...notes, ...(patch?.notes ?? []), undo, ...(restore ? [restore] : [])],
  };
}
