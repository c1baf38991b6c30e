import { describeLimit, touchedKeys } from '../declare/check-retention.ts';
import { formatMoney, type Money } from '../model/money.ts';
import { dayOf } from '../model/time.ts';
import {
  type CheckedChange,
  type CheckOutcome,
  type CheckReport,
  destroys,
  type Location,
} from '../model/topic-change.ts';
import { formatSpan, plural, someOf } from '../text/format.ts';

/** The sentences that the terminal, Markdown and annotations share. */

export const OUTCOME_WORDS: Record<CheckOutcome, string> = {
  unsafe: 'Unsafe',
  unchecked: 'Not checked',
  passed: 'Passed',
};

export function signedMoney(amount: Money | undefined): string {
  return amount === undefined ? 'unknown' : `${amount > 0 ? '+' : ''}${formatMoney(amount)}`;
}

export function summaryOf({ changes, blindspots, monthlyDifference }: CheckReport): string {
  if (changes.length === 0) return blindspots.length > 0 ? 'Topics may change unseen.' : 'No topic changes.';
  const counts = Object.entries(OUTCOME_WORDS).flatMap(([outcome, word]) => {
    const count = changes.filter((change) => change.outcome === outcome).length;
    return count === 0 ? [] : `${count} ${word.toLowerCase()}`;
  });
  const unpriced = changes.filter((change) => change.unpriced).length;
  const rest = unpriced > 0 ? `, without what is not known of ${plural(unpriced, 'change')}` : '';
  const money = monthlyDifference === undefined ? 'is not known' : `is ${signedMoney(monthlyDifference)}${rest}`;
  return `${plural(changes.length, 'topic change')}: ${counts.join(', ')}. The monthly difference ${money}.`;
}

export function evidenceLines({ evidence }: CheckReport): string[] {
  return evidence.map(({ clusterName, from, ageMs }) =>
    from === 'live'
      ? `The evidence for ${clusterName} is live.`
      : `The evidence for ${clusterName} is from the workspace, and is ${formatSpan(ageMs)} old.`,
  );
}

export function titleOf({ action, topic, address }: CheckedChange): string {
  return `${action === 'unknown' ? 'change' : action} ${topic ?? address}`;
}

export function placeOf({ file, line }: Location): string | undefined {
  return file && (line === undefined ? file : `${file}:${line}`);
}

export function editsOf(change: CheckedChange): string {
  const { before, after } = change;
  if (!after) return '';
  const edit = (what: string, from: string, to: string): string => `${what} ${before ? `${from} to ` : ''}${to}`;
  const count = (value: number | null | undefined): string => String(value === null ? 'unknown' : (value ?? 'default'));
  const edits = [
    before && before.topic !== after.topic ? `new name ${after.topic ?? 'unknown'}` : [],
    before?.partitions === after.partitions
      ? []
      : edit('partitions', count(before?.partitions), count(after.partitions)),
    touchedKeys(change)
      .filter((key) => before || key in after.configs)
      .map((key) => edit(key, describeLimit(key, before?.configs[key]), describeLimit(key, after.configs[key]))),
  ];
  return edits.flat().join(', ') || (before ? 'other settings' : '');
}

export function reasonsOf(change: CheckedChange): string[] {
  return [
    change.cause ?? [],
    change.remarks.map(({ detail }) => detail),
    destroys(change) ? backupOf(change) : [],
  ].flat();
}

function backupOf({ backup }: CheckedChange): string {
  if (backup === undefined) return 'Whether a backup exists is not known.';
  if (backup === null) return 'No backup of it was found.';
  return `A backup of ${dayOf(backup.savedAt)} holds ${plural(backup.records, 'record')}.`;
}

export function clientsOf(names: string[] | undefined, { action, verdict }: CheckedChange): string {
  if (!names) return action === 'create' && !verdict ? 'none yet' : 'unknown';
  return someOf(names, 5) || 'none seen';
}

/** A line break in a name must not start a line of its own, which a CI runner could take for a command. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ');
}
