import { addTo, groupBy } from '../../model/collections.ts';
import { valueIfMeasured } from '../../model/evidence.ts';
import { type Check, checkOf, judge, type Verdict } from '../../model/finding.ts';
import { formatSpan, someOf } from '../../model/format.ts';
import {
  qualifiedSubject,
  type SchemaFinding,
  type SchemaReason,
  type SchemaVersion,
  splitSubject,
  topicOfSubject,
  versionName,
} from '../../model/schema.ts';
import { DAY_MS } from '../../model/time.ts';
import { type CodedCheck, clusterChecks, type VersionFacts } from './cluster-checks.ts';
import type { SchemaSnapshot } from './snapshot.ts';

const LATEST_REFERENCE = -1;
const AWAITS_TOPIC_MS = 7 * DAY_MS;
const DECIDED_BY: Record<Verdict, Check['outcome']> = {
  in_use: 'use',
  held: 'hold',
  unknown: 'missing',
  quiet: 'clear',
  unused: 'clear',
};

type TopicColumns = Pick<
  SchemaFinding,
  'topicExists' | 'topicClusterIds' | 'unlistedOnClusterIds' | 'topicMarkedDeleted' | 'retentionMs'
>;

/** A finding for each version, soft-deleted or not, of every wanted subject that is named after a topic. */
export function judgeSchemas(snapshot: SchemaSnapshot, isWanted: (subject: string) => boolean): SchemaFinding[] {
  const bySubject = groupBy(snapshot.versions, ({ subject }) => subject);
  for (const versions of bySubject.values()) versions.sort((a, b) => a.version - b.version);
  const referrers = referrersOf(bySubject);

  return [...bySubject].flatMap(([subject, versions]) => {
    const named = topicOfSubject(subject);
    if (!named || !isWanted(subject)) return [];
    const { topic, kind } = named;
    const latest = latestOf(versions);
    const successors = successorsOf(versions);
    const columns = topicColumns(snapshot, topic);
    const subjectChangedAt = versions.reduce((last, one) => Math.max(last, one.registeredAt ?? 0), 0) || undefined;
    return versions.map((version, index): SchemaFinding => {
      const facts = {
        version,
        topic,
        isLatest: version === latest,
        successor: successors[index],
        subjectChangedAt,
        now: snapshot.now,
      };
      const referring = referrers.get(versionName(version)) ?? [];
      return {
        kind: 'schema',
        clusterId: snapshot.registryId,
        name: versionName(version),
        ...judgeVersion(snapshot, facts, referring),
        scannedAt: snapshot.scannedAt,
        subject,
        context: splitSubject(subject).context,
        topic,
        subjectKind: kind,
        version: version.version,
        latestVersion: latest?.version,
        schemaId: version.id,
        schemaType: version.schemaType,
        softDeleted: version.softDeleted,
        registeredAt: version.registeredAt,
        referencedBy: referring.map(versionName),
        ...columns,
        verifiedByRecords: isVerified(snapshot, facts, columns),
      };
    });
  });
}

function judgeVersion(
  snapshot: SchemaSnapshot,
  facts: VersionFacts,
  referring: SchemaVersion[],
): ReturnType<typeof judge> & { candidateReason: SchemaReason } {
  const onClusters = snapshot.clusters.flatMap((cluster) => clusterChecks(facts, cluster));
  const hasNoTopic = onClusters.every(({ code }) => code === 'topic_does_not_exist');
  const checks = [
    ...referenceChecks(referring),
    ...onClusters,
    ...(hasNoTopic ? ageChecks(facts) : []),
    ...doubtChecks(snapshot),
  ];
  const judgement = judge(checks.map(({ name, outcome, detail }) => ({ name, outcome, detail })));
  const codes = checks.filter(({ outcome }) => outcome === DECIDED_BY[judgement.verdict]).map(({ code }) => code);
  // That the topic is absent from a second cluster is not what made its version a candidate.
  const candidateReason = codes.find((code) => code !== 'topic_does_not_exist') ?? 'topic_does_not_exist';
  return { ...judgement, candidateReason };
}

/** A soft-deleted referrer still decodes records, and cannot without what it refers to. */
function referenceChecks(referring: SchemaVersion[]): CodedCheck[] {
  if (referring.length === 0) return [];
  const names = referring.map((one) => `${one.subject} v${one.version}${one.softDeleted ? ' (soft-deleted)' : ''}`);
  return [
    { ...checkOf('references')('hold', `It is referenced by ${someOf(names)}.`), code: 'referenced_by_other_schema' },
  ];
}

/** A deployment often registers its schemas first, and creates the topic afterwards. */
function ageChecks({ subjectChangedAt, now }: VersionFacts): CodedCheck[] {
  const [age, code] = [checkOf('age'), 'recently_registered'] as const;
  if (subjectChangedAt === undefined) return [{ ...age('unchecked', 'The registry does not give its age.'), code }];
  if (now - subjectChangedAt >= AWAITS_TOPIC_MS) return [];
  const detail = `Its subject got a version in the last ${formatSpan(AWAITS_TOPIC_MS)}, so its topic may be yet to come.`;
  return [{ ...age('hold', detail), code }];
}

function doubtChecks({ clusters, doubtAboutClusters }: SchemaSnapshot): CodedCheck[] {
  const doubt = doubtAboutClusters ?? (clusters.length === 0 ? 'No cluster is known to use the registry.' : undefined);
  return doubt === undefined ? [] : [{ ...checkOf('clusters')('missing', doubt), code: 'clusters_not_checked' }];
}

function latestOf(versions: SchemaVersion[]): SchemaVersion | undefined {
  return versions.findLast(({ softDeleted }) => !softDeleted);
}

function successorsOf(versions: SchemaVersion[]): (SchemaVersion | undefined)[] {
  let next: SchemaVersion | undefined;
  const newestFirst = versions.toReversed().map((version) => {
    const successor = next;
    if (!version.softDeleted) next = version;
    return successor;
  });
  return newestFirst.reverse();
}

/** By `subject:version`. Unlike the registry's `referencedby`, this sees soft-deleted referrers. */
export function referrersOf(bySubject: Map<string, SchemaVersion[]>): Map<string, SchemaVersion[]> {
  const referrers = new Map<string, SchemaVersion[]>();
  for (const referrer of [...bySubject.values()].flat()) {
    const targets = referrer.references.map((reference) => {
      const subject = qualifiedSubject(reference.subject, splitSubject(referrer.subject).context);
      const latest = reference.version === LATEST_REFERENCE ? latestOf(bySubject.get(subject) ?? []) : undefined;
      return versionName(latest ?? { subject, version: reference.version });
    });
    for (const target of new Set(targets)) addTo(referrers, target, referrer);
  }
  return referrers;
}

function topicColumns({ clusters }: SchemaSnapshot, topic: string): TopicColumns {
  const fates = clusters.map((cluster) => ({ id: cluster.id, ...cluster.fateOf(topic) }));
  const idsIn = (...states: string[]): string[] =>
    fates.filter(({ state }) => states.includes(state)).map(({ id }) => id);
  const retentions = fates.flatMap((fate) =>
    fate.state === 'present' && fate.policy ? [fate.policy.retentionMs] : [],
  );
  const longest = retentions.some((ms) => ms < 0) ? -1 : Math.max(...retentions);
  const isAbsent = idsIn('absent').length > 0 && idsIn('unlisted').length === 0;
  return {
    topicExists: idsIn('present').length > 0 || (isAbsent ? false : undefined),
    topicClusterIds: idsIn('present'),
    unlistedOnClusterIds: idsIn('absent', 'unlisted'),
    topicMarkedDeleted: clusters.some(({ deletedTopics }) => deletedTopics.has(topic)),
    retentionMs: retentions.length === 0 ? undefined : longest,
  };
}

function isVerified({ clusters }: SchemaSnapshot, { topic, version }: VersionFacts, columns: TopicColumns): boolean {
  const having = clusters.filter(({ id }) => columns.topicClusterIds.includes(id));
  return (
    having.length > 0 && having.every(({ records }) => valueIfMeasured(records.get(topic))?.carries(version) === false)
  );
}
