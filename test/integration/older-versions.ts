import { apiVersionsV2 } from '@platformatic/kafka';
import { onTestFinished, vi } from 'vitest';

/** The newest versions of an early Redpanda or a Kafka 2.3, by API name. -1 means that the call is missing. */
const NEWEST: Record<string, number> = {
  Metadata: 8,
  ListOffsets: 4,
  ListGroups: 2,
  DescribeGroups: 3,
  OffsetFetch: 5,
  FindCoordinator: 2,
  DescribeLogDirs: 1,
  DeleteTopics: 3,
  DescribeCluster: -1,
  DescribeProducers: -1,
  ListTransactions: -1,
};

const ask = apiVersionsV2.api.async;

/** For the rest of the test, new sockets see an older broker's ApiVersions. The real broker then serves those versions. */
export function offerOlderVersions(): void {
  const spy = vi.spyOn(apiVersionsV2.api, 'async').mockImplementation(async (...args) => {
    const reply = await ask(...args);
    return {
      ...reply,
      apiKeys: reply.apiKeys.map((api) => ({ ...api, maxVersion: NEWEST[api.name] ?? api.maxVersion })),
    };
  });
  onTestFinished(() => spy.mockRestore());
}
