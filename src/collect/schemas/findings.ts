import { judgeSchemas } from '../../audit/schemas/judge-schemas.ts';
import type { ClusterView } from '../../audit/schemas/snapshot.ts';
import { addTo, groupBy, unique } from '../../model/collections.ts';
import {
  attempt,
  demand,
  type Evidence,
  type Gap,
  gapsOf,
  notMeasured,
  valueIfMeasured,
} from '../../model/evidence.ts';
import { plural } from '../../model/format.ts';
import { qualifiedSubject, type SchemaFinding, type SchemaVersion, topicOfSubject } from '../../model/schema.ts';
import { endsOf } from '../../model/topic-index.ts';
import type { Run } from '../../run/run.ts';
import { schemaEvidenceSettings } from '../../settings/schemas.ts';
import type { Cluster } from '../cluster.ts';
import { collectTopics } from '../topics.ts';
import { scanRecords } from './record-scan.ts';
import type { Registry } from './registries.ts';
import { collectSharing } from './sharing.ts';
import { topicFatesOn } from './topic-fates.ts';
import { collectSchemas, withRegistrationTimes } from './versions.ts';

/** Stands for the one cluster that `--only-cluster` vouches for, where none is configured. */
export const UNNAMED_CLUSTER = 'the only cluster';

export interface SchemaQuestion {
  /** All of them by default. */
  subjects?: readonly string[];
  /** By cluster id, the topics that the user says are deleted. */
  deletedTopics?: ReadonlyMap<string, ReadonlySet<string>>;
  /** The time from which ages are counted. */
  now?: number;
}

export interface RegistryJudgement {
  /** One for each version, soft-deleted or not, of the subjects that are named after a topic. */
  findings: SchemaFinding[];
  /** The whole registry. */
  versions: SchemaVersion[];
  gaps: Gap[];
}

/** Judges a registry's versions against every cluster that shares it. It stores nothing. */
export function judgeRegistry(
  run: Run,
  registry: Registry,
  question: SchemaQuestion = {},
): Promise<Evidence<RegistryJudgement>> {
  return attempt(async () => {
    const subjects = question.subjects && new Set(question.subjects.map((subject) => qualifiedSubject(subject)));
    const isWanted = (subject: string): boolean => subjects?.has(subject) ?? true;
    const listed = demand(await collectSchemas(run, registry));
    const [versions, sharing, views] = await Promise.all([
      withRegistrationTimes(run, registry, listed, isWanted),
      collectSharing(run, registry),
      Promise.all(registry.clusters.map((cluster) => viewOf(run, cluster, listed, isWanted, question))),
    ]);
    const findings = judgeSchemas(
      {
        registryId: registry.id,
        scannedAt: run.startedAt,
        now: question.now ?? run.now(),
        versions,
        clusters: views.length > 0 ? views.map(({ view }) => view) : unnamedCluster(question),
        doubtAboutClusters: sharing.measured ? undefined : sharing.detail,
      },
      isWanted,
    );
    const gaps = [
      ...gapsOf(sharing, { subject: 'clusters', clusterId: registry.id, required: true }),
      ...views.flatMap((one) => one.gaps),
    ];
    return { findings, versions, gaps: settledGaps(registry, findings, gaps) };
  });
}

async function viewOf(
  run: Run,
  cluster: Cluster,
  versions: SchemaVersion[],
  isWanted: (subject: string) => boolean,
  question: SchemaQuestion,
): Promise<{ view: ClusterView; gaps: Gap[] }> {
  const deletedTopics = question.deletedTopics?.get(cluster.id) ?? new Set();
  const topicsOf = (subjects: string[]): string[] =>
    unique(subjects.flatMap((one) => topicOfSubject(one)?.topic ?? []));
  const allSubjects = groupBy(versions, ({ subject }) => subject);
  const bySubject = [...allSubjects].filter(([subject]) => isWanted(subject));
  const topics = topicsOf(bySubject.map(([subject]) => subject));
  const copies = await possibleCopies(run, cluster, new Set(topicsOf([...allSubjects.keys()])));
  const { fateOf, gaps } = await topicFatesOn(
    run,
    cluster,
    unique(topics.flatMap((one) => [one, ...(copies.get(one) ?? [])])),
  );

  // A subject's only live version is kept whatever the records say, so reading them would cost for nothing.
  const inDoubt = bySubject.filter(([, own]) => own.length > 1 || own.some((one) => one.softDeleted));
  const toRead = unique([
    ...topicsOf(inDoubt.map(([subject]) => subject)),
    ...topics.filter((one) => deletedTopics.has(one)),
  ]);
  const { verifyRecords } = run.settings.read(schemaEvidenceSettings);
  const scans = await scanRecords(
    run,
    cluster,
    verifyRecords ? toRead.filter((one) => fateOf(one).state === 'present') : [],
  );
  return {
    view: { id: cluster.id, deletedTopics, fateOf, copies, records: scans.records },
    gaps: [...gaps, ...scans.gaps],
  };
}

/** Links and MirrorMaker put a prefix before a mirror's name, and give it no subject of its own: `east.orders`. */
async function possibleCopies(run: Run, cluster: Cluster, withSubject: Set<string>): Promise<Map<string, string[]>> {
  const copies = new Map<string, string[]>();
  for (const { name } of valueIfMeasured(await collectTopics(run, cluster)) ?? []) {
    if (withSubject.has(name)) continue;
    for (const original of endsOf(name, /[._-]/g)) if (withSubject.has(original)) addTo(copies, original, name);
  }
  return copies;
}

function unnamedCluster({ deletedTopics }: SchemaQuestion): ClusterView[] {
  const topics = deletedTopics?.get(UNNAMED_CLUSTER);
  return topics
    ? [
        {
          id: UNNAMED_CLUSTER,
          deletedTopics: topics,
          fateOf: () => ({ state: 'unseen' }),
          copies: new Map(),
          records: new Map(),
        },
      ]
    : [];
}

/** Missing evidence makes the run partial only where it left a version undecided, and then something must say why. */
function settledGaps({ id, clusters }: Registry, findings: SchemaFinding[], gaps: Gap[]): Gap[] {
  const undecided = findings.filter(({ verdict, softDeleted }) => verdict === 'unknown' && !softDeleted);
  if (undecided.length === 0) return gaps.map((gap) => ({ ...gap, required: gap.subject === 'records' }));
  const undated = undecided.filter(({ candidateReason }) => candidateReason === 'no_registration_timestamp');
  const noTimes = notMeasured(
    'denied',
    `The registry gives no registration time for the successors of ${plural(undated.length, 'version')}.`,
    'Use --verify-records, which needs no times.',
  );
  const noCluster = notMeasured(
    'not_configured',
    'No cluster is configured, so the topics of the subjects were not seen.',
    'Set CONFLUENT_CLUSTER_ID with its REST endpoint and key, or give --brokers.',
  );
  return [
    ...gaps,
    ...(undated.length > 0 ? gapsOf(noTimes, { subject: 'registration times', clusterId: id, required: false }) : []),
    ...(clusters.length === 0 ? gapsOf(noCluster, { subject: 'topics', clusterId: id, required: true }) : []),
  ];
}
