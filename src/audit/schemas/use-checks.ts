import type { SchemaVersion } from '../../model/schema.ts';
import { addDays, DAY_MS, dayOf, HOUR_MS, startOfDay } from '../../model/time.ts';
import type { UsageDay } from '../../model/usage.ts';
import { outcomeOfGap } from '../cycle/gaps.ts';
import type { Look } from '../cycle/watch.ts';
import type { ClusterView } from './cluster-view.ts';
import { pinsIn } from './pins.ts';
import { ClusterRecords } from './record-checks.ts';
import type { CodedCheck, SchemaSnapshot, SchemaUses, VersionFacts } from './snapshot.ts';

const ENOUGH_COVERAGE = 0.9;
/** A topic can be created, used and deleted between two looks, so a weekly scan is the least that shows it absent. */
const ABSENCE_REACH_MS = 8 * DAY_MS;

export interface Weighed {
  checks: CodedCheck[];
  look: Look;
  /** The clusters on which its own topic was read to its end, without a sign of it. */
  ruledOutOn: string[];
}

interface Writes {
  /** From then until now, the metrics have no gap. */
  coveredSince: number | undefined;
  /** By topic, the end of the last day on which it was written to. */
  lastAt: Map<string, number>;
}

/** What records, configs and metrics say about a version that its topic and its age leave in doubt. */
export function weigherOf(
  { versions, scannedAt: at }: SchemaSnapshot,
  views: ClusterView[],
  byTopic: Map<string, SchemaVersion[]>,
  uses: SchemaUses,
): (facts: VersionFacts) => Weighed {
  const pinsOf = pinsIn(uses.configs, versions);
  const clusters = views.flatMap((view) => {
    const own = uses.clusters.get(view.id);
    if (!own) return [];
    const records = new ClusterRecords(view, own, byTopic, uses.inFull);
    return { view, records, usage: own.usage.source, writes: writesIn(own.usage.days, at) };
  });
  const unread = [
    ...uses.gaps,
    ...clusters.flatMap(({ usage }) =>
      !usage.measured && outcomeOfGap(usage) === 'missing' ? { ...usage, subject: 'traffic' } : [],
    ),
  ].map(
    (gap): CodedCheck => ({ name: gap.subject, outcome: outcomeOfGap(gap), detail: gap.detail, code: 'source_failed' }),
  );

  return (facts) => {
    const pins = pinsOf(facts.version).map(
      (detail): CodedCheck => ({ name: 'configs', outcome: 'hold', detail, code: 'named_in_config' }),
    );
    const ofRecords = clusters.flatMap(({ records }) => records.checksOf(facts));
    const ruledOutOn = clusters.filter(({ records }) => records.rulesOut(facts)).map(({ view }) => view.id);
    const writtenAt = Math.max(...clusters.map(({ writes }) => writes.lastAt.get(facts.topic) ?? -Infinity));
    const isFound = ofRecords.some(({ outcome }) => outcome === 'use');
    const covered = ofAll(clusters.map(({ writes }) => writes.coveredSince));
    const reaches = ofAll(clusters.map(({ view }) => reachOn(view, facts.topic, ruledOutOn.includes(view.id))));
    const look = {
      at,
      // Metrics do not say which version a write used, but it is the latest unless something is pinned.
      lifeAt: isFound ? at : facts.isLatest ? writtenAt : undefined,
      stirredAt: facts.successor?.registeredAt ?? facts.subjectChangedAt,
      witnessedSince: covered && Math.min(at, Math.max(writtenAt, ...covered)),
      reachMs: reaches && Math.min(...reaches),
    };
    return { checks: [...pins, ...ofRecords, ...unread], look, ruledOutOn };
  };
}

/** Undefined unless every cluster has a figure. */
function ofAll(figures: (number | undefined)[]): number[] | undefined {
  return figures.length > 0 && figures.every((figure) => figure !== undefined) ? figures : undefined;
}

/** A record that was written since an earlier look is still there, for as long as the topic keeps records. */
function reachOn(cluster: ClusterView, topic: string, isRuledOut: boolean): number | undefined {
  const fate = cluster.fateOf(topic);
  if (fate.state === 'absent') return ABSENCE_REACH_MS;
  if (fate.state !== 'present' || !isRuledOut || !fate.policy || fate.policy.retentionBytes >= 0) return undefined;
  return fate.policy.retentionMs < 0 ? Infinity : fate.policy.retentionMs;
}

function writesIn(days: UsageDay[], at: number): Writes {
  const lastAt = new Map<string, number>();
  for (const { day, topics, receivedBytes } of days) {
    const end = Math.min(at, startOfDay(day) + DAY_MS);
    for (const [index, topic] of topics.entries()) if (receivedBytes[index]) lastAt.set(topic, end);
  }
  const whole = new Set(
    days.filter(({ complete, coverage }) => complete && coverage >= ENOUGH_COVERAGE).map(({ day }) => day),
  );
  // Just after midnight, today has no samples yet.
  let first = dayOf(at - HOUR_MS);
  if (!days.some(({ day }) => day === first)) return { coveredSince: undefined, lastAt };
  while (whole.has(addDays(first, -1))) first = addDays(first, -1);
  return { coveredSince: startOfDay(first), lastAt };
}
