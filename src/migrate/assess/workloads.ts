import { apportion, wholeWeight } from '../../cost/apportion.ts';
import { type Footprint, UNATTRIBUTED_WORKLOAD, type Workload, type WorkloadFacts } from '../../model/assessment.ts';
import { HOURS_PER_TRAFFIC_MONTH } from '../../model/capacity.ts';
import { compareText, unique } from '../../model/collections.ts';
import { isInternalTopic, type Topic } from '../../model/inventory.ts';
import { emptyPrincipalLoad, type Load, type PrincipalLoad, RATES } from '../../model/load.ts';
import type { Money } from '../../model/money.ts';
import { GIB } from '../../text/format.ts';
import { meanOf } from './baseline.ts';
import { footprintsOf, ownerCounts } from './footprints.ts';
import { findOwnership, type Ownership } from './ownership.ts';
import { blockersOf, notesOf, type Row, teamFinder, unattributedNotes } from './remarks.ts';
import type { AssessmentPolicy, AssessmentSnapshot } from './snapshot.ts';

export const MIB = 2 ** 20;

/** The unattributed row's key among the loads. */
const NOBODY = '';

const NO_FOOTPRINT: Footprint = { partitions: undefined, compactedPartitions: undefined, storageGb: undefined };

type Traffic = Pick<
  Workload,
  | 'avgIngressMbps'
  | 'peakIngressMbps'
  | 'avgEgressMbps'
  | 'peakEgressMbps'
  | 'connections'
  | 'requestsPerSec'
  | 'monthlyWriteGb'
  | 'monthlyReadGb'
  | 'frequentLongPeaks'
>;

const NO_TRAFFIC: Traffic = {
  avgIngressMbps: undefined,
  peakIngressMbps: undefined,
  avgEgressMbps: undefined,
  peakEgressMbps: undefined,
  connections: undefined,
  requestsPerSec: undefined,
  monthlyWriteGb: undefined,
  monthlyReadGb: undefined,
  frequentLongPeaks: undefined,
};

export interface Inventory {
  /** Busiest first, and then the unattributed row if it holds anything. Costs are not shared out yet. */
  workloads: Workload[];
  ownership: Ownership;
  /** Topics that a workload which moves shares with one that stays. */
  contestedTopics: string[];
}

function isWorkload(id: string, { includeUsers, excludedPrincipals }: AssessmentPolicy): boolean {
  return id !== NOBODY && !excludedPrincipals.includes(id) && (includeUsers || !/^(u|group)-/.test(id));
}

/** People and excluded accounts get no row. Today's bill pays for their traffic, so the new cluster's must too. */
export function withUnattributedLoad(load: Load, policy: AssessmentPolicy): Load {
  const rest = emptyPrincipalLoad(load.hours.length);
  for (const [id, own] of load.principals) {
    if (isWorkload(id, policy)) continue;
    for (const rate of RATES) rest[rate] = rest[rate].map((sum, hour) => sum + (own[rate][hour] ?? 0));
    rest.peakIngress = Math.max(rest.peakIngress, own.peakIngress);
    rest.peakEgress = Math.max(rest.peakEgress, own.peakEgress);
  }
  return trafficRate(rest) > 0 ? { ...load, principals: new Map(load.principals).set(NOBODY, rest) } : load;
}

export function takeInventory(snapshot: AssessmentSnapshot, load: Load, policy: AssessmentPolicy): Inventory {
  const listed = snapshot.topics ?? [];
  const ownership = findOwnership(
    listed.map(({ name }) => name),
    snapshot,
  );
  const counted = listed.filter(({ name }) => !(policy.excludeInternal && isInternalTopic(name)));
  const owned = principalRows(snapshot, load, ownership, new Map(counted.map((topic) => [topic.name, topic])), policy);
  const owners = ownerCounts(owned.map(({ topics }) => topics));
  const unowned = counted.filter((topic) => !owners.has(topic));
  const rest: Row = {
    principal: undefined,
    name: UNATTRIBUTED_WORKLOAD,
    load: load.principals.get(NOBODY),
    topics: unowned,
  };
  const rows =
    unowned.length > 0 || rest.load || !owned.some(({ load: own }) => trafficRate(own) > 0) ? [...owned, rest] : owned;

  const footprints = footprintsOf(
    rows.map(({ topics }) => topics),
    snapshot,
  );
  const { unusedTopics } = snapshot;
  const waste =
    unusedTopics &&
    footprintsOf(
      rows.map(({ topics }) => topics.filter(({ name }) => unusedTopics.has(name))),
      snapshot,
    );
  const teamOf = teamFinder(policy.teams);
  const workloads = rows.map((row, at): Workload => {
    const facts: WorkloadFacts = policy.facts.get(row.principal ?? row.name) ?? policy.facts.get(row.name) ?? {};
    return {
      id: row.principal === undefined ? UNATTRIBUTED_WORKLOAD : `WLK-${String(at + 1).padStart(3, '0')}`,
      name: row.name,
      principal: row.principal,
      team: row.principal === undefined ? undefined : teamOf(row),
      costShare: undefined,
      ...facts,
      ...(row.load ? trafficOf(row.load, load) : NO_TRAFFIC),
      ...(footprints[at] ?? NO_FOOTPRINT),
      unused: waste?.[at] ?? NO_FOOTPRINT,
      blockers: blockersOf(row, facts, ownership, snapshot),
      notes:
        row.principal === undefined
          ? unattributedNotes(row, snapshot)
          : notesOf(row, trafficRate(row.load) > 0, ownership, owners),
    };
  });
  const named = workloads.filter(({ principal }) => principal !== undefined);
  const unattributed = workloads.find(({ principal }) => principal === undefined);
  if (unattributed?.blockers.length === 0 && named.length > 0 && named.every(({ blockers }) => blockers.length > 0)) {
    unattributed.blockers = ['Every workload stays, so there is no Enterprise cluster for it to move to.'];
  }
  const topicsOfThose = (stay: boolean): Set<Topic> =>
    new Set(rows.flatMap(({ topics }, at) => ((workloads[at]?.blockers.length !== 0) === stay ? topics : [])));
  const moving = topicsOfThose(false);
  const contestedTopics = [...topicsOfThose(true)].filter((topic) => moving.has(topic)).map(({ name }) => name);
  return { workloads, ownership, contestedTopics: contestedTopics.sort() };
}

/** By each principal's part of all request and response bytes. With no traffic at all, it is nobody's. */
export function withCostShares(workloads: Workload[], load: Load, monthly: Money | undefined): Workload[] {
  if (monthly === undefined) return workloads;
  const seconds = load.hours.length * 3600;
  const bytes = workloads.map(({ principal = NOBODY }) =>
    wholeWeight(trafficRate(load.principals.get(principal)) * seconds),
  );
  const silent = bytes.every((weight) => weight === 0);
  const weights = silent ? workloads.map(({ principal }) => Number(principal === undefined)) : bytes;
  const shares = apportion(monthly, new Float64Array(weights));
  return workloads.map((workload, at) =>
    workload.principal === undefined && weights[at] === 0 ? workload : { ...workload, costShare: shares[at] },
  );
}

function principalRows(
  { principalNames }: AssessmentSnapshot,
  load: Load,
  { topicsOf }: Ownership,
  counted: Map<string, Topic>,
  policy: AssessmentPolicy,
): Row[] {
  const idle = emptyPrincipalLoad(load.hours.length);
  return unique([...load.principals.keys(), ...topicsOf.keys()])
    .filter((id) => isWorkload(id, policy))
    .map((principal) => {
      const own = load.principals.get(principal) ?? idle;
      const topics = [...(topicsOf.get(principal) ?? [])].sort().flatMap((name) => counted.get(name) ?? []);
      return {
        principal,
        name: own.name ?? principalNames.get(principal) ?? principal,
        load: own,
        topics,
        rate: trafficRate(own),
      };
    })
    .filter((row) => row.load !== idle || row.topics.length > 0)
    .sort((a, b) => b.rate - a.rate || compareText(a.principal, b.principal));
}

function trafficRate(load: PrincipalLoad | undefined): number {
  return load ? meanOf(load.ingress) + meanOf(load.egress) : 0;
}

function trafficOf(own: PrincipalLoad, { unmeasured }: Load): Traffic {
  const [ingress, egress] = [meanOf(own.ingress), meanOf(own.egress)];
  const highest = (peak: number, hourly: Float64Array): number =>
    hourly.reduce((most, rate) => Math.max(most, rate), peak);
  const peakIngress = highest(own.peakIngress, own.ingress);
  const monthlyGb = (bytesPerSecond: number): number =>
    rounded((bytesPerSecond * 3600 * HOURS_PER_TRAFFIC_MONTH) / GIB, 4);
  return {
    avgIngressMbps: rounded(ingress / MIB, 6),
    peakIngressMbps: rounded(peakIngress / MIB, 6),
    avgEgressMbps: rounded(egress / MIB, 6),
    peakEgressMbps: rounded(highest(own.peakEgress, own.egress) / MIB, 6),
    connections: unmeasured.includes('connections') ? undefined : rounded(meanOf(own.connections), 2),
    requestsPerSec: unmeasured.includes('requests') ? undefined : rounded(meanOf(own.requests), 4),
    monthlyWriteGb: monthlyGb(ingress),
    monthlyReadGb: monthlyGb(egress),
    frequentLongPeaks: peakIngress > 2 * ingress,
  };
}

export function rounded(value: number, decimals: number): number {
  return Number(value.toFixed(decimals));
}
