import {
  type BillLine,
  type Charge,
  kafkaCharge,
  type LineMeaning,
  type LineType,
  type Measure,
} from '../model/bill.ts';
import type { CostPolicy, LinePolicy, SplitRule } from '../model/cost-policy.ts';

/** What a line is split by. `none` is for lines that no metric of a cluster explains. */
export type Driver = 'bytes_in' | 'bytes_out' | 'bytes' | 'storage' | 'partitions' | 'even' | 'disabled' | 'none';

const DRIVERS_OF_CHARGES: Record<Charge, Driver> = {
  ingress: 'bytes_in',
  egress: 'bytes_out',
  capacity: 'bytes',
  storage: 'storage',
  partitions: 'partitions',
  base: 'even',
  credit: 'none',
  other: 'none',
};

const DRIVERS_OF_RULES: Record<SplitRule, Driver> = {
  bytes_ratio: 'bytes',
  retained_bytes_ratio: 'storage',
  partition_ratio: 'partitions',
  even_split: 'even',
  disabled: 'disabled',
};

type Declared = [code: string, type: LineType][];

function usualDriverOf(line: LineMeaning): Driver {
  return DRIVERS_OF_CHARGES[kafkaCharge(line) ?? 'other'];
}

/** An override under one spelling of a line type holds for the other too, unless that has its own. */
export function withAliases(policy: CostPolicy, declared: Declared): LinePolicy {
  const overrides = { ...policy.overrides };
  for (const [code, { alias = code }] of declared) {
    const rule = overrides[code] ?? overrides[alias];
    if (rule) for (const spelling of [code, alias]) overrides[spelling] ??= rule;
  }
  const measures = new Map(declared.flatMap(([code, { measure }]) => (measure ? [[code, measure] as const] : [])));
  return { ...policy, overrides, measures };
}

/** Line types are open-ended, so an override of one that was never seen is a likely typo and not an error. */
export function idleOverrides(policy: CostPolicy, declared: Declared, billed: string[]): string[] {
  const known = declared.flatMap(([code, type]) => {
    const spellings = [code, type.alias ?? code];
    return usualDriverOf(type) !== 'none' || spellings.some((one) => billed.includes(one)) ? spellings : [];
  });
  return Object.keys(policy.overrides).filter((code) => !known.includes(code) && !billed.includes(code));
}

/** An override wins over the line type's own measure, and over the options that choose another method. */
export function isOverridden({ lineType }: BillLine, { overrides }: CostPolicy): boolean {
  return Object.hasOwn(overrides, lineType);
}

export function measureOf(line: BillLine, policy: LinePolicy): Measure | undefined {
  return isOverridden(line, policy) ? undefined : policy.measures?.get(line.lineType);
}

export function driverOf(line: BillLine, { overrides }: CostPolicy): Driver {
  const usual = usualDriverOf(line);
  const rule = Object.hasOwn(overrides, line.lineType) ? overrides[line.lineType] : undefined;
  if (rule === undefined) return usual;
  const keepsDirection = rule === 'bytes_ratio' && (usual === 'bytes_in' || usual === 'bytes_out');
  return keepsDirection ? usual : DRIVERS_OF_RULES[rule];
}
