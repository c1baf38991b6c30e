import { compareText, groupBy, unique } from '../model/collections.ts';
import type { CostItem } from '../model/cost.ts';
import { type Finding, type FindingKind, VERDICTS, type Verdict } from '../model/finding.ts';
import { type Page, pageOf } from '../model/listing.ts';
import type { Money } from '../model/money.ts';
import { UNOWNED } from '../model/ownership.ts';
import type { TopicFinding } from '../model/topic-finding.ts';
import { measuredDays } from '../store/usage.ts';
import { REMOVAL_FILES, removalOf } from './removals.ts';
import type { FindingRow, KindSummary, ViewParameters, WasteView } from './shapes.ts';
import { clusterName, derived, findingsOf, type Snapshot, sumOfKnown } from './snapshot.ts';

export const FINDING_KINDS = ['topic', 'group', 'schema', 'connector', 'statement'] as const;

const retirementStages = derived(
  ({ retiring }) =>
    new Map(retiring.map(({ clusterId, topic, stage }) => [keyOf({ kind: 'topic', clusterId, name: topic }), stage])),
);

export function findingRow(
  snapshot: Snapshot,
  finding: Finding & { retainedBytes?: number; sqlPreview?: string },
): FindingRow {
  const { kind, clusterId, name, owner, verdict, reason, checks } = finding;
  const cost = verdict === 'in_use' ? undefined : finding.cost;
  return {
    kind,
    clusterId,
    clusterName: clusterName(snapshot, clusterId),
    name,
    owner,
    verdict,
    reason,
    checks,
    saving: cost?.avoidableMonthly,
    savingBasis: cost?.basis,
    retainedBytes: finding.retainedBytes,
    retirement: retirementStages(snapshot).get(keyOf(finding)),
    sql: finding.sqlPreview,
  };
}

/** By verdict, then saving, then size, which is all that there is to go by without prices. */
export const rankedRows = derived((snapshot) =>
  snapshot.findings
    .map((finding) => findingRow(snapshot, finding))
    .sort(
      (a, b) =>
        VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) ||
        (b.saving ?? -1) - (a.saving ?? -1) ||
        (b.retainedBytes ?? -1) - (a.retainedBytes ?? -1),
    ),
);

const findingsByKey = derived(({ findings }) => new Map(findings.map((finding) => [keyOf(finding), finding])));

export function keyOf({ kind, clusterId, name }: { kind: string; clusterId: string; name: string }): string {
  return JSON.stringify([kind, clusterId, name]);
}

export function findTopic(snapshot: Snapshot, clusterId: string, name: string): TopicFinding | undefined {
  return findingsByKey(snapshot).get(keyOf({ kind: 'topic', clusterId, name })) as TopicFinding | undefined;
}

export function unconfirmedTopics(snapshot: Snapshot): TopicFinding[] {
  return findingsOf<TopicFinding>(snapshot, 'topic').filter((topic) => topic.silent && topic.verdict === 'unknown');
}

export function savingOf(findings: Finding[]): Money | undefined {
  return sumOfKnown(findings, (finding) => finding.cost?.avoidableMonthly);
}

export async function wasteView(snapshot: Snapshot): Promise<WasteView> {
  const { findings, book } = snapshot;
  const unused = findings.filter((finding) => finding.verdict === 'unused');
  const unconfirmed = unconfirmedTopics(snapshot);
  const zombies = (await hasBilledTraffic(snapshot)) ? await book.items({}, { zombies: true, limit: 1 }) : undefined;
  return {
    saving: savingOf(unused),
    kinds: FINDING_KINDS.map((kind) => kindSummary(snapshot, kind)),
    unconfirmed: { count: unconfirmed.length, saving: savingOf(unconfirmed) },
    zombies: zombies && { count: zombies.count, storageCost: zombies.storageAmount },
    owners: findings.some(({ owner }) => owner)
      ? unique(findings.map(({ owner }) => owner ?? UNOWNED)).sort(compareText)
      : [],
    removalFiles: REMOVAL_FILES,
  };
}

/** Whether any day of the default period has both a bill and metrics. Without one, no topic can show as a zombie. */
async function hasBilledTraffic({ run, book }: Snapshot): Promise<boolean> {
  if (!book.catalog.billed) return false;
  const [view, { from, to }] = [await run.workspace.view(), book.select().period];
  return book.catalog.clusters.some(({ id }) =>
    [...measuredDays(view, id).keys()].some((day) => day >= from && day <= to),
  );
}

function kindSummary(snapshot: Snapshot, kind: FindingKind): KindSummary {
  const byVerdict = groupBy(findingsOf(snapshot, kind), (finding) => finding.verdict);
  const count = (verdict: Verdict): number => byVerdict.get(verdict)?.length ?? 0;
  return {
    kind,
    audited: snapshot.audits.some((audit) => audit.kind === kind),
    counts: {
      unused: count('unused'),
      quiet: count('quiet'),
      unknown: count('unknown'),
      held: count('held'),
      in_use: count('in_use'),
    },
    saving: savingOf(byVerdict.get('unused') ?? []),
  };
}

export async function findingsView(snapshot: Snapshot, options: ViewParameters['findings']): Promise<Page<FindingRow>> {
  const { list } = options;
  const rows =
    list === 'zombie' ? await zombieRows(snapshot) : rankedRows(snapshot).filter(({ kind }) => kind === list);
  const page = pageOf(rows, options);
  return { ...page, rows: page.rows.map((row) => withRemoval(snapshot, row)) };
}

function withRemoval(snapshot: Snapshot, row: FindingRow): FindingRow {
  const finding = findingsByKey(snapshot).get(keyOf(row));
  return finding?.verdict === 'unused' && row.verdict === 'unused' ? { ...row, removal: removalOf(finding) } : row;
}

async function zombieRows(snapshot: Snapshot): Promise<FindingRow[]> {
  if (!snapshot.book.catalog.billed) return [];
  const { items } = await snapshot.book.items({}, { zombies: true });
  return items.map((item) => ({
    ...findingRow(snapshot, findTopic(snapshot, item.clusterId, item.name) ?? unjudged(item)),
    storageCost: item.storageAmount,
  }));
}

function unjudged({ clusterId, name, teams }: CostItem): Finding {
  const reason = 'It is on the bill, but the latest scan did not judge it. It may be internal, or already deleted.';
  return { kind: 'topic', clusterId, name, owner: teams[0], verdict: 'unknown', reason, unchecked: [], checks: [] };
}
