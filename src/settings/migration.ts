import { z } from 'zod';
import type { WorkloadFacts } from '../model/assessment.ts';
import { DEFAULT_LIMITS, DEFAULT_PRICES, type FigureName } from '../model/capacity.ts';
import { SettingGroup } from './setting.ts';
import { boolean, byteSize, choice, commaList, decimal, integer, path, structure, text } from './types.ts';

const SLAS = ['99.9', '99.99'] as const;

const amount = z
  .string()
  .regex(/^(\d+\.?\d*|\.\d+)$/, 'expected a number of 0 or more, with no separators')
  .transform(Number);

function figures(
  defaults: object,
  mayBeZero: (name: string) => boolean,
): z.ZodType<Partial<Record<FigureName, number>>> {
  const fields = Object.keys(defaults).map((name) => [
    name,
    amount.refine((value) => value > 0 || mayBeZero(name), 'expected more than 0').optional(),
  ]);
  return z.strictObject(Object.fromEntries(fields));
}

const workload = z
  .strictObject({
    principal: z.string().min(1),
    target_sla: z.enum(SLAS).optional(),
    needs_ksqldb: z.stringbool().optional(),
    needs_dedicated_broker_config: z.stringbool().optional(),
    needs_public_networking: z.stringbool().optional(),
    private_networking_pattern: z.string().optional(),
  })
  .transform((entry): [principal: string, facts: WorkloadFacts] => [
    entry.principal,
    {
      targetSla: entry.target_sla,
      needsKsqldb: entry.needs_ksqldb,
      needsDedicatedBrokerConfig: entry.needs_dedicated_broker_config,
      needsPublicNetworking: entry.needs_public_networking,
      privateNetworkingPattern: entry.private_networking_pattern,
    },
  ]);

export const assessmentOutputSettings = new SettingGroup('Assessment files', {
  file: {
    flag: '--out',
    env: 'OUTPUT_FILE',
    type: path,
    defaultText: 'migration_candidates_{cluster_id}_{timestamp}.csv',
    help: 'The CSV of workloads.',
  },
  workbook: {
    flag: '--xlsx',
    type: path,
    help: 'Also write a workbook, with the sizing and cost as results and as live formulas.',
  },
});

export const assessmentSettings = new SettingGroup('Assessment', {
  ckuHourlyRate: {
    env: 'DEDICATED_CKU_HOURLY_RATE',
    yaml: 'migration.dedicated_cku_hourly_rate',
    type: decimal({ min: 0.0001, max: 10_000 }),
    help: 'Dollars for a CKU-hour, for when the bill cannot be read.',
  },
  includeUsers: {
    env: 'INCLUDE_USER_PRINCIPALS',
    yaml: 'migration.include_user_principals',
    type: boolean,
    default: false,
    help: 'Count people (u-...) as workloads.',
  },
  excludedPrincipals: {
    env: 'EXCLUDE_PRINCIPAL_IDS',
    yaml: 'migration.exclude_principal_ids',
    type: commaList(text('id')),
    help: 'Principals that are no workload, such as the account that Topicwise runs as.',
  },
  sla: {
    flag: '--sla',
    yaml: 'migration.target_sla',
    type: choice(...SLAS),
    default: '99.99',
    help: 'The SLA of workloads that name none. Enterprise needs 1 eCKU for 99.9 and 2 for 99.99.',
  },
  workloads: {
    yaml: 'migration.workloads',
    type: structure('workloads', z.array(workload)),
    help: 'What no API tells. Each entry has a `principal` and any of `target_sla`, `needs_ksqldb`, `needs_dedicated_broker_config`, `needs_public_networking` and `private_networking_pattern`.',
  },
  limits: {
    yaml: 'migration.limits',
    type: structure(
      'limits',
      figures(DEFAULT_LIMITS, (name) => name === 'headroom'),
    ),
    help: `Your own values for any of ${Object.keys(DEFAULT_LIMITS).join(', ')}.`,
  },
  prices: {
    yaml: 'migration.prices',
    type: structure(
      'prices',
      figures(DEFAULT_PRICES, () => true),
    ),
    help: `Your own values for any of ${Object.keys(DEFAULT_PRICES).join(', ')}.`,
  },
});

export const waveFileSettings = new SettingGroup('Wave files', {
  folder: {
    flag: '--out',
    env: 'OUTPUT_DIR',
    type: path,
    default: 'migration-waves',
    help: 'The folder for waves.yaml, runbook.md and the kcp manifests.',
  },
  groupsFile: {
    flag: '--transactions',
    type: path,
    defaultText: 'the latest result of `migrate transactions` in the workspace',
    help: "A migration.yaml with the transaction groups: ours, or txn-discovery's.",
  },
  manifest: {
    flag: '--kcp-manifest',
    type: path,
    help: 'Your own GatewayMigration manifest, to copy for each wave with spec.topics filled in.',
  },
});

export const waveLimitSettings = new SettingGroup('Wave limits', {
  topics: {
    flag: '--max-topics',
    yaml: 'migration.waves.max_topics',
    type: integer({ min: 1 }),
    default: 100,
    help: 'The most topics in one wave.',
  },
  partitions: {
    flag: '--max-partitions',
    yaml: 'migration.waves.max_partitions',
    type: integer({ min: 1 }),
    defaultText: 'no limit',
    help: 'The most partitions in one wave.',
  },
  bytes: {
    flag: '--max-bytes',
    yaml: 'migration.waves.max_bytes',
    type: byteSize,
    defaultText: 'no limit',
    help: 'The most retained bytes in one wave, before replication.',
  },
});
