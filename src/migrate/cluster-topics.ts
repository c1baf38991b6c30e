const CLUSTER_TOPIC =
  /^(__(consumer_offsets|transaction_state|share_group_state|cluster_metadata|remote_log_metadata)$|__amazon_msk_canary|__redpanda|_confluent(?!-ksql-|-connect))/;

/**
 * Whether the target cluster makes its own. Other topics look internal too and belong to applications that need
 * them, such as ksqlDB's state, Connect's stores and `__debezium-heartbeat.*`.
 */
export function belongsToTheCluster(name: string): boolean {
  return CLUSTER_TOPIC.test(name);
}
