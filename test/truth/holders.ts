/** What Connect and the cluster links show of an estate. */

import { type ConnectorFacts, judgeConnectors } from '../../src/audit/connectors/judge-connector.ts';
import { connectorHolds } from '../../src/audit/dependencies/connector-edges.ts';
import { deadLetters } from '../../src/audit/dependencies/dead-letters.ts';
import { byTopic } from '../../src/audit/dependencies/edges.ts';
import { groupEdges, stateEdges } from '../../src/audit/dependencies/group-edges.ts';
import { mirrorEdges } from '../../src/audit/dependencies/other-edges.ts';
import type { Connector, ConnectorFinding } from '../../src/model/connector.ts';
import { type Evidence, type Gap, gapsOf, measured, valueIfMeasured } from '../../src/model/evidence.ts';
import type { DependencyGraph } from '../../src/model/graph.ts';
import { hasMembers } from '../../src/model/inventory.ts';
import type { Mirror } from '../../src/model/replication.ts';
import { DAY_MS } from '../../src/model/time.ts';
import { TopicIndex } from '../../src/model/topic-index.ts';
import { ABSENT, type BrokerView, DOWN } from './brokers.ts';
import { CYCLE_DAYS, type Estate, type RealConnector } from './estate.ts';
import type { Scan } from './faults.ts';

export interface Sides {
  connect: boolean;
  links: boolean;
}

export function graphOf(estate: Estate, scan: Scan, names: string[], view: BrokerView, sides: Sides): DependencyGraph {
  const groups = valueIfMeasured(view.groups)?.groups ?? [];
  const ids = new Set(groups.map(({ id }) => id));
  const liveGroups = new Set(groups.filter(hasMembers).map(({ id }) => id));
  const failures = deadLetters({ topics: new Set(names), groups: ids, liveGroups });
  const connectors = answer(sides.connect, scan.troubles.has('Connect down'), estate.connectors);
  const mirrors = estate.isCloud
    ? answer(sides.links, scan.troubles.has('links down'), mirrorsOf(estate))
    : measured([]);
  const ties = (valueIfMeasured(connectors) ?? []).map((one) => ({
    connector: listed(estate, one),
    idle: false,
    usedTopics: [],
  }));
  const held = connectorHolds(ties, new TopicIndex(names));
  // Off the cloud, a Connect cluster gives itself away by its group.
  const isShownAbsent =
    !estate.isCloud && !sides.connect && estate.connectors.length === 0 && valueIfMeasured(view.groups)?.whole.measured;
  return {
    byTopic: byTopic([
      ...held.edges,
      ...mirrorEdges('cluster', valueIfMeasured(mirrors) ?? [], (id) => id),
      ...stateEdges(names, ids),
      ...failures.edges,
      ...groupEdges(groups),
    ]),
    transactions: [],
    parents: failures.parents,
    doubts: [...held.doubts, ...failures.doubts],
    gaps: [
      ...(isShownAbsent ? [] : sideGaps(connectors, 'connectors')),
      ...sideGaps(mirrors, 'links'),
      ...gapsOf(view.groups, { subject: 'Streams state', required: false }),
    ],
  };
}

/** The findings of one scan, which are also the marks for the next. Only the cloud has metrics for connectors. */
export function auditConnectors(
  estate: Estate,
  scan: Scan,
  hasMetrics: boolean,
  earlier: ConnectorFinding[],
): ConnectorFinding[] {
  const connectors = estate.connectors.map(
    (connector, index): ConnectorFacts => ({
      connector: listed(estate, connector),
      metrics: estate.isCloud ? historyOf(connector, scan, hasMetrics) : undefined,
      offsets: measured({ digest: `${connector.uses.filter((at) => at <= scan.realTime).length}`, empty: false }),
      earlier: earlier[index],
    }),
  );
  const cluster = { id: 'cluster', name: 'cluster', environmentId: undefined };
  return judgeConnectors({ cluster, connectors, rules: { thresholdRuns: 1, cycleDays: CYCLE_DAYS }, now: scan.at });
}

function historyOf({ uses }: RealConnector, scan: Scan, hasMetrics: boolean): ConnectorFacts['metrics'] {
  const { at, realTime, troubles } = scan;
  const from = (Math.floor(at / DAY_MS) - 6) * DAY_MS;
  const recordsByDay = new Map<number, number>();
  for (let day = from; day <= Math.min(at, realTime); day += DAY_MS) {
    const [start, end] = [Math.max(day, realTime - 7 * DAY_MS), Math.min(day + DAY_MS, at, realTime)];
    if (start < end) recordsByDay.set(day, uses.filter((use) => use >= start && use < end).length);
  }
  return answer(hasMetrics, troubles.has('metrics down'), { from, recordsByDay, reportsSilent: true });
}

function answer<T>(isConfigured: boolean, isDown: boolean, value: T): Evidence<T> {
  if (!isConfigured) return ABSENT;
  return isDown ? DOWN : measured(value);
}

function sideGaps(evidence: Evidence<unknown>, subject: string): Gap[] {
  return gapsOf(evidence, { subject, required: evidence === DOWN });
}

function listed({ isCloud }: Estate, { name, type, config }: RealConnector): Connector {
  const runtime = isCloud ? 'confluent' : 'self-managed';
  return { name, runtime, id: undefined, type, state: 'RUNNING', taskStates: ['RUNNING'], config };
}

function mirrorsOf({ topics }: Estate): Mirror[] {
  return topics.flatMap(({ name, link }) => {
    if (!link) return [];
    const [sourceClusterId, clusterId] = link === 'source' ? ['cluster', 'standby'] : ['standby', 'cluster'];
    return { link: 'standby', sourceClusterId, sourceTopic: name, clusterId, topic: name, status: 'ACTIVE' };
  });
}
