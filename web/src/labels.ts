import type { Method } from '../../src/model/cost.ts';
import { capitalised, sentenceCase } from './format.ts';

const METHODS = new Map<string, string>(
  Object.entries({
    bytes_ratio: 'bytes moved',
    retained_bytes_ratio: 'bytes stored',
    partition_ratio: 'partitions',
    even_split: 'even split',
    cfu_ratio: 'CFUs used',
    resource_owner: 'billed directly',
    unattributed: 'not split',
    PENDING: 'awaiting metrics',
    ATTRIBUTION_FAILED: 'metrics failed',
  } satisfies Record<Method, string>),
);

/** `bytes_ratio, even_split` becomes `Bytes moved, even split`. */
export function methodLabel(methods: string): string {
  return capitalised(methods.replace(/\w+/g, (method) => METHODS.get(method) ?? method));
}

/** Those whose code would mean little to a reader in finance. */
const LINE_TYPES = new Map(
  Object.entries({
    KAFKA_NUM_CKUS: 'Kafka capacity',
    KAFKA_NETWORK_WRITE: 'Kafka writes',
    KAFKA_NETWORK_READ: 'Kafka reads',
    KAFKA_PARTITION: 'Kafka partitions',
    KAFKA_BASE: 'Kafka base fee',
    KAFKA_REST_PRODUCE: 'Kafka REST writes',
    CONNECT_NUM_TASKS: 'Connect tasks',
    CUSTOM_CONNECT_NUM_TASKS: 'Custom connector tasks',
    FLINK_NUM_CFUS: 'Flink compute',
    KSQL_NUM_CSUS: 'ksqlDB compute',
    SCHEMA_REGISTRY: 'Schema Registry',
    GOVERNANCE_BASE: 'Stream Governance',
    NUM_RULES: 'Data contract rules',
    CLUSTER_LINKING_PER_LINK: 'Cluster links',
    TABLEFLOW_NUM_TOPICS: 'Tableflow topics',
    SELF_KAFKA_COMPUTE: 'Brokers',
    SELF_KAFKA_STORAGE: 'Broker storage',
    SELF_KAFKA_NETWORK_INGRESS: 'Network in',
    SELF_KAFKA_NETWORK_EGRESS: 'Network out',
  }),
);

export function lineTypeLabel(lineType: string): string {
  return LINE_TYPES.get(lineType) ?? sentenceCase(lineType);
}
