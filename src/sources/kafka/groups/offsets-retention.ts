import { MINUTE_MS } from '../../../model/time.ts';
import { readBrokerConfigs } from '../configs.ts';
import type { KafkaConnection } from '../connection.ts';

/** How long the brokers keep a group that nothing joins or commits to. Managed services may not tell. */
export async function readOffsetsRetention(kafka: KafkaConnection): Promise<number | undefined> {
  const minutes = Number((await readBrokerConfigs(kafka)).get('offsets.retention.minutes'));
  return minutes > 0 ? minutes * MINUTE_MS : undefined;
}
