import type { TopicPolicy } from './inventory.ts';

const VALIDATION_KEYS = ['confluent.key.schema.validation', 'confluent.value.schema.validation'];
const TIER_KEYS = ['remote.storage.enable', 'confluent.tier.enable'];

export const POLICY_KEYS = [
  'cleanup.policy',
  'retention.ms',
  'retention.bytes',
  'segment.ms',
  'segment.bytes',
  'compression.type',
  ...VALIDATION_KEYS,
  ...TIER_KEYS,
];

const KAFKA_DEFAULT_SEGMENT_MS = 604_800_000;

/** Undefined where the configs lack the cleanup policy or the retention time, which must never be guessed. */
export function policyOf(configs: ReadonlyMap<string, string | null | undefined>): TopicPolicy | undefined {
  const cleanupPolicy = configs.get('cleanup.policy');
  const retentionMs = Number(configs.get('retention.ms') || Number.NaN);
  if (typeof cleanupPolicy !== 'string' || Number.isNaN(retentionMs)) return undefined;
  return {
    cleanupPolicy,
    retentionMs,
    retentionBytes: Number(configs.get('retention.bytes') ?? -1),
    segmentMs: Number(configs.get('segment.ms') ?? KAFKA_DEFAULT_SEGMENT_MS),
    ...(configs.get('segment.bytes') && { segmentBytes: Number(configs.get('segment.bytes')) }),
    ...((configs.get('compression.type') || 'producer') !== 'producer' && { ownCodec: true }),
    ...(VALIDATION_KEYS.some((key) => configs.get(key) === 'true') && { validatesSchemas: true }),
    ...(TIER_KEYS.some((key) => configs.get(key) === 'true') && { tiered: true }),
  };
}
