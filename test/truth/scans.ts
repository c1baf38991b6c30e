/** Scans an estate day after day under every subset of its sources, and hands what they show to the real rules. */

import { judgeGroups } from '../../src/audit/groups/judge-groups.ts';
import { clusterFactsOf } from '../../src/audit/topics/facts.ts';
import { judgeTopics } from '../../src/audit/topics/judge-topics.ts';
import type { ConnectorFinding } from '../../src/model/connector.ts';
import { mapEvidence, measured, valueIfMeasured } from '../../src/model/evidence.ts';
import type { Finding } from '../../src/model/finding.ts';
import type { DependencyGraph } from '../../src/model/graph.ts';
import { withGroupsOf } from '../../src/model/group-listing.ts';
import { noObservations, type Observations } from '../../src/model/observations.ts';
import { ABSENT, type BrokerView, blindView, DOWN, protocolView, remember, restView, topicOf } from './brokers.ts';
import { CYCLE_DAYS, type Estate } from './estate.ts';
import type { Scan, Schedule } from './faults.ts';
import { auditConnectors, graphOf, type Sides } from './holders.ts';
import { Metrics, type MetricsService, type MetricsView, NO_METRICS } from './metrics.ts';

/** The defaults. */
const CRITERIA = {
  observationDays: 7,
  cycleDays: CYCLE_DAYS,
  bytesThreshold: 2 ** 20,
  excusesTrickles: false,
  checkLag: true,
  checkLastMessage: false,
  lastMessageThresholdDays: 30,
};

export interface Sources extends Sides {
  protocol: boolean;
  rest: boolean;
  /** A cluster has one at a time. */
  metrics: MetricsService | undefined;
}

/** Every subset that can name a topic. */
export function subsetsOf({ isCloud }: Estate): Sources[] {
  const [either, inCloud] = [[false, true], isCloud ? [false, true] : [false]];
  const services = [
    undefined,
    'new Prometheus',
    'long Prometheus',
    ...(isCloud ? ['Metrics API' as const] : []),
  ] as const;
  return services
    .flatMap((metrics) => (isCloud ? either : [true]).map((protocol) => ({ metrics, protocol })))
    .flatMap((some) => inCloud.map((rest) => ({ ...some, rest })))
    .flatMap((some) => either.map((connect) => ({ ...some, connect })))
    .flatMap((some) => inCloud.map((links) => ({ ...some, links })))
    .filter(({ protocol, rest, metrics }) => protocol || rest || metrics);
}

/** Every scan is remembered. On the days that `isJudged` picks, it gives the findings under each of `subsets`. */
export function* scansOf(
  estate: Estate,
  { scans, hole }: Schedule,
  subsets: Sources[],
  isJudged: (scan: Scan) => boolean,
): Generator<[Scan, Finding[][]]> {
  // Subsets that have the same source store the same of it, so they share that part of a workspace.
  const wayOf = ({ protocol, rest }: Sources): number => Number(protocol) + 2 * Number(rest);
  const observations = new Map(subsets.map((sources) => [wayOf(sources), noObservations()]));
  const services = new Set(subsets.flatMap(({ metrics }) => metrics ?? []));
  const stores = [...services].map((service) => [service, new Metrics(estate, service, hole)] as const);
  let marks: ConnectorFinding[][] = [[], []];

  for (const scan of scans) {
    const views = brokerViews(estate, scan);
    for (const [way, known] of observations) remember(known, views[way], scan);
    for (const [, store] of stores) store.sync(scan);
    const isConnectUp = !scan.troubles.has('Connect down');
    if (isConnectUp) marks = marks.map((earlier, index) => auditConnectors(estate, scan, index === 1, earlier));
    if (!isJudged(scan)) continue;

    const usages = new Map(stores.map(([service, store]) => [service, store.view(scan)]));
    const graphs = new Map<string, DependencyGraph>();
    const findingsUnder = (sources: Sources): Finding[] => {
      const way = wayOf(sources);
      const usage = (sources.metrics && usages.get(sources.metrics)) ?? NO_METRICS;
      const view = views[way].topics === ABSENT ? byMetricsAlone(usage) : views[way];
      const connectors = sources.connect && isConnectUp ? marks[sources.metrics ? 1 : 0] : [];
      if (!view.topics.measured) return connectors;
      const names = view.topics.value.map(({ name }) => name);
      const key = `${way || sources.metrics} ${sources.connect} ${sources.links}`;
      const graph = graphs.get(key) ?? graphOf(estate, scan, names, view, sources);
      graphs.set(key, graph);
      return [...judge(scan, view, usage, graph, observations.get(way) as Observations), ...connectors];
    };
    yield [scan, subsets.map(findingsUnder)];
  }
}

/** With neither API, the protocol, REST, and both, where REST is asked only if the protocol fails or answers in part. */
function brokerViews(estate: Estate, scan: Scan): BrokerView[] {
  const protocol = protocolView(estate, scan);
  if (!estate.isCloud) return [blindView(ABSENT), protocol];
  const fallback = restView(estate, scan, DOWN);
  const groups = mapEvidence(protocol.groups, (listing) =>
    listing.whole.measured ? listing : withGroupsOf(listing, valueIfMeasured(fallback.groups)),
  );
  const both = protocol.topics.measured ? { ...protocol, groups } : fallback;
  return [blindView(ABSENT), protocol, restView(estate, scan, ABSENT), both];
}

function byMetricsAlone({ usageSource, usageDays }: MetricsView): BrokerView {
  const topics = (usageDays.at(-1)?.topics ?? []).map((name) => topicOf(name));
  return { ...blindView(ABSENT), topics: usageSource.measured ? measured(topics) : usageSource };
}

function judge(
  { at: takenAt }: Scan,
  view: BrokerView,
  usage: MetricsView,
  dependencies: DependencyGraph,
  observations: Observations,
): Finding[] {
  const { offsets, lastWrites, policies, sizes, groups, windowStarts, cycleStarts, offsetsRetentionMs } = view;
  const { usageSource, usageDays, fetchRates, clockLagMs, recentTraffic } = usage;
  const snapshot = {
    clusterId: 'cluster',
    takenAt,
    topics: valueIfMeasured(view.topics) ?? [],
    usageSource,
    usageDays,
    fetchRates,
    clockLagMs,
    ownReads: [],
    offsets,
    lastWrites,
    policies,
    sizes,
    groups,
    offsetsRetentionMs,
    dependencies,
    observations,
    lockedUntil: new Map(),
  };
  const topics = judgeTopics(clusterFactsOf(snapshot, CRITERIA));
  if (!groups.measured) return topics;
  const ofGroups = {
    clusterId: 'cluster',
    takenAt,
    listing: groups.value,
    allTopicsVisible: measured(true as const),
    recentTraffic,
    windowStarts,
    cycleStarts,
    offsetsRetentionMs,
    observations,
    connectors: new Map(),
    connectorGaps: [],
  };
  const silentTopics = new Set(topics.filter(({ silent }) => silent).map(({ name }) => name));
  return [...topics, ...judgeGroups(ofGroups, topics, { windowHours: 1, cycleDays: CYCLE_DAYS, silentTopics })];
}
