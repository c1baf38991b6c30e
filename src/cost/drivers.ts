import { type BillLine, type Charge, kafkaCharge, type LineMeaning, type LineType } from '../model/bill.ts';
import type { CostPolicy, SplitRule } from '../model/cost-policy.ts';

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
export function withAliases(policy: CostPolicy, declared: Declared): CostPolicy {
  const overrides = { ...policy.overrides };
  for (const [code, { alias = code }] of declared) {
    const rule = overrides[code] ?? overrides[alias];
    if (rule) for (const spelling of [code, alias]) overrides[spelling] ??= rule;
  }
  return { ...policy, overrides };
}

/** Line types are open-ended, so an override of one that was never seen is a likely typo and not an error. */
export function idleOverrides(policy: CostPolicy, declared: Declared, billed: string[]): string[] {
  const known = declared.flatMap(([code, type]) => {
    const spellings = [code, type.alias ?? code];
    return usualDriverOf(type) !== 'none' || spellings.some((one) => billed.includes(one)) ? spellings : [];
  });
  return Object.keys(policy.overrides).filter((code) => !known.includes(code) && !billed.includes(code));
}

export function driverOf(line: BillLine, { overrides }: CostPolicy): Driver {
  const usual = usualDriverOf(line);
  const rule = Object.hasOwn(overrides, line.lineType) ? overrides[line.lineType] : undefined;
  if (rule === undefined) return usual;
  const keepsDirection = rule === 'bytes_ratio' && (usual === 'bytes_in' || usual === 'bytes_out');
  return keepsDirection ? usual : DRIVERS_OF_RULES[rule];
}
