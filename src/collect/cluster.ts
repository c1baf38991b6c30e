import { type Evidence, measured, notMeasured } from '../model/evidence.ts';
import type { KafkaAccess } from '../model/kafka-access.ts';
import type { Run } from '../run/run.ts';
import { clusterSettings, keyPair } from '../settings/confluent.ts';
import type { Settings } from '../settings/settings.ts';
import type { CloudCluster } from '../sources/confluent/discovery.ts';
import type { HttpReader } from '../sources/http/reader.ts';
import { route } from '../sources/http/service.ts';

/** A cluster that a run works on. Collectors remember their results by this object. */
export interface Cluster {
  /** Confluent's id, or else the one that the brokers report. Where they cannot be reached, the first address. */
  id: string;
  name: string;
  platform: 'confluent' | 'kafka';
  environmentId: string | undefined;
  environmentName: string | undefined;
  /** What the Cloud API says about it, its type above all, where the key may ask. */
  cloud: CloudCluster | undefined;
  kafka: KafkaAccess | undefined;
  /** All settings as they stand for this cluster. */
  settings: Settings;
}

/** The cluster's Kafka REST API. Paths start after `/kafka/v3/clusters/{id}`. */
export function kafkaRest(run: Run, cluster: Cluster): Evidence<HttpReader> {
  const values = cluster.settings.read(clusterSettings);
  const credentials = keyPair(values, 'CONFLUENT_API');
  const endpoint = values.restUrl ?? cluster.cloud?.restUrl;
  if (cluster.platform !== 'confluent' || endpoint === undefined || !credentials) {
    return notMeasured(
      'not_configured',
      `No ${credentials ? 'REST endpoint' : 'API key'} is set for cluster ${cluster.name}.`,
      'Set CONFLUENT_REST_ENDPOINT, CONFLUENT_API_KEY and CONFLUENT_API_SECRET, or their keys in topicwise.yaml.',
    );
  }
  return measured(
    run.http.reader({
      name: 'Kafka REST',
      url: endpoint + route`/kafka/v3/clusters/${cluster.id}`,
      credentials,
      urlSetting: 'CONFLUENT_REST_ENDPOINT and CONFLUENT_CLUSTER_ID',
      credentialSettings: `CONFLUENT_API_KEY and CONFLUENT_API_SECRET. They must be a key of cluster ${cluster.id}`,
      whenDenied: "Give the cluster key's account the DeveloperRead role on all topics and groups.",
    }),
  );
}
