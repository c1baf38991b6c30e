import type { Footprint, Sizing, Workload } from '../../model/assessment.ts';
import { bindingLimit } from '../../model/binding-limit.ts';
import { DIMENSIONS, type Dimension, type Figures } from '../../model/capacity.ts';
import { sumOf } from '../../model/collections.ts';
import type { Load, Rate } from '../../model/load.ts';
import { meanOf } from './baseline.ts';
import { MIB, rounded } from './workloads.ts';

export const SIZING_PERCENTILE = 0.95;

export type Tier = 'enterprise' | 'dedicated';
export type HourlyDimension = Exclude<Dimension, 'partitions' | 'compacted_partitions'>;

/** What some workloads together ask of one cluster. What was not measured is absent. */
export interface Demand {
  hourly: Partial<Record<HourlyDimension, Float64Array>>;
  partitions: number;
  compacted_partitions: number | undefined;
  storageGb: number;
  writeGb: number;
  readGb: number;
}

/** Loads are added hour by hour, so two workloads that peak at different times do not need the sum of their peaks. */
export function demandOf(workloads: Workload[], load: Load): Demand {
  const combined = (rate: Rate, unit = 1): Float64Array | undefined => {
    if (load.unmeasured.includes(rate)) return undefined;
    const sums = new Float64Array(load.hours.length);
    for (const { principal = '' } of workloads) {
      const means = load.principals.get(principal)?.[rate] ?? [];
      for (let hour = 0; hour < means.length; hour++) sums[hour] = (sums[hour] ?? 0) + (means[hour] ?? 0);
    }
    return sums.map((sum) => rounded(sum / unit, 6));
  };
  return {
    hourly: {
      ingress_mbps: combined('ingress', MIB),
      egress_mbps: combined('egress', MIB),
      connections: combined('connections'),
      requests_per_sec: combined('requests'),
    },
    ...footprintOf(workloads),
    writeGb: sumOf(workloads, ({ monthlyWriteGb = 0 }) => monthlyWriteGb),
    readGb: sumOf(workloads, ({ monthlyReadGb = 0 }) => monthlyReadGb),
  };
}

/** Unused topics move next to no bytes, so only what they occupy goes. */
export function withoutWaste(demand: Demand, workloads: Workload[]): Demand {
  const waste = footprintOf(workloads.map(({ unused }) => unused));
  const { partitions, compacted_partitions: compacted, storageGb } = demand;
  return {
    ...demand,
    partitions: partitions - waste.partitions,
    compacted_partitions: compacted && compacted - (waste.compacted_partitions ?? 0),
    storageGb: storageGb - waste.storageGb,
  };
}

/**
 * Each limit asks for its load's 95th percentile with headroom, as Confluent's planner has it. It never asks for less
 * than its busiest hour, which that percentile misses for a job that runs one hour a night.
 */
export function sizeFor(demand: Demand, tier: Tier, figures: Figures, minimumUnits: number): Sizing {
  const margin = 1 + (figures.headroom.value ?? 0);
  const needs: Sizing['needs'] = {};
  for (const [dimension, ratios] of ratiosOf(demand, tier, figures)) {
    const sorted = ratios.toSorted();
    needs[dimension] = rounded(Math.max(percentile(sorted, SIZING_PERCENTILE) * margin, sorted.at(-1) ?? 0), 6);
  }
  const binding = bindingLimit(needs);
  const units = Math.ceil(binding?.need ?? 0);
  return {
    units: Math.max(units, minimumUnits),
    binding: !binding || units < minimumUnits ? 'minimum' : binding.dimension,
    needs,
    minimumUnits,
  };
}

/** Enterprise scales by itself, and bills each hour for the whole eCKUs that it used. */
export function meanBilledUnits(demand: Demand, figures: Figures, minimumUnits: number, hourCount: number): number {
  const ratios = ratiosOf(demand, 'enterprise', figures).map(([, values]) => values);
  const billed = Float64Array.from({ length: hourCount }, (_, hour) => {
    const highest = Math.max(...ratios.map((values) => values[values.length === 1 ? 0 : hour] ?? 0));
    return Math.max(minimumUnits, Math.ceil(rounded(highest, 6)));
  });
  return meanOf(billed);
}

/** The units that each hour fills of each limit that can be checked. Partitions have one value for all hours. */
function ratiosOf(demand: Demand, tier: Tier, figures: Figures): [Dimension, Float64Array][] {
  return DIMENSIONS.flatMap((dimension): [Dimension, Float64Array][] => {
    const limit = figures[`${tier}_${dimension}`].value;
    const amount =
      dimension === 'partitions' || dimension === 'compacted_partitions' ? demand[dimension] : demand.hourly[dimension];
    if (limit === undefined || amount === undefined) return [];
    const values = typeof amount === 'number' ? Float64Array.of(amount) : amount;
    return [[dimension, values.map((value) => value / limit)]];
  });
}

function footprintOf(footprints: Footprint[]): Pick<Demand, 'partitions' | 'compacted_partitions' | 'storageGb'> {
  const compactionKnown = footprints.every(({ compactedPartitions }) => compactedPartitions !== undefined);
  return {
    partitions: sumOf(footprints, ({ partitions = 0 }) => partitions),
    compacted_partitions: compactionKnown
      ? sumOf(footprints, ({ compactedPartitions = 0 }) => compactedPartitions)
      : undefined,
    storageGb: sumOf(footprints, ({ storageGb = 0 }) => storageGb),
  };
}

/** Interpolated between ranks, as a spreadsheet's PERCENTILE is. */
export function percentile(sorted: Float64Array, share: number): number {
  const rank = (sorted.length - 1) * share;
  const [below = 0, above = 0] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  return below + (above - below) * (rank % 1);
}
