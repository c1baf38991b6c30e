import type { CostPolicy, SplitRule } from '../model/cost-policy.ts';

/** What a line is split by. `none` is for line types that no metric of a cluster explains. */
export type Driver = 'bytes_in' | 'bytes_out' | 'bytes' | 'storage' | 'partitions' | 'even' | 'disabled' | 'none';

const DEFAULT_DRIVERS = new Map<string, Driver>([
  ['KAFKA_NETWORK_WRITE', 'bytes_in'],
  ['KAFKA_NETWORK_READ', 'bytes_out'],
  ['KAFKA_NUM_CKUS', 'bytes'],
  ['KAFKA_NUM_CKU', 'bytes'],
  ['KAFKA_STORAGE', 'storage'],
  ['KAFKA_PARTITION', 'partitions'],
  ['KAFKA_BASE', 'even'],
  ['SELF_KAFKA_NETWORK_INGRESS', 'bytes_in'],
  ['SELF_KAFKA_NETWORK_EGRESS', 'bytes_out'],
  ['SELF_KAFKA_COMPUTE', 'bytes'],
  ['SELF_KAFKA_STORAGE', 'storage'],
]);

const DRIVERS_OF_RULES: Record<SplitRule, Driver> = {
  bytes_ratio: 'bytes',
  retained_bytes_ratio: 'storage',
  partition_ratio: 'partitions',
  even_split: 'even',
  disabled: 'disabled',
};

/** The bill has the plural, and settings written for other tools often have the singular. */
const UNIT_LINE = /(_NUM_(?:CKU|CSU|CFU))S?$/;

function spellingsOf(lineType: string): string[] {
  return [lineType, lineType.replace(UNIT_LINE, '$1'), lineType.replace(UNIT_LINE, '$1S')];
}

/** Line types are open-ended, so an override of one that was never seen is a likely typo and not an error. */
export function idleOverrides(policy: CostPolicy, billedLineTypes: string[]): string[] {
  const known = new Set([...DEFAULT_DRIVERS.keys(), ...billedLineTypes].flatMap(spellingsOf));
  return Object.keys(policy.overrides).filter((lineType) => !known.has(lineType));
}

export function driverOf(lineType: string, policy: CostPolicy): Driver {
  const usual = DEFAULT_DRIVERS.get(lineType) ?? 'none';
  const overridden = spellingsOf(lineType).find((spelling) => Object.hasOwn(policy.overrides, spelling));
  const rule = overridden === undefined ? undefined : policy.overrides[overridden];
  if (rule === undefined) return usual;
  const keepsDirection = rule === 'bytes_ratio' && (usual === 'bytes_in' || usual === 'bytes_out');
  return keepsDirection ? usual : DRIVERS_OF_RULES[rule];
}
