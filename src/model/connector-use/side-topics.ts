import { type Connector, capturesChanges } from '../connector.ts';
import { ANY, classOf, entriesMatching, type Output } from './config.ts';
import { PREFIX_KEY } from './outputs.ts';

/** The topics that a connector keeps beside its data where no key names them. `ANY` may stand in a name. */
export function defaultTopicsOf(connector: Connector): Output[] {
  const { config, name } = connector;
  const ofClass = (kind: RegExp, ...names: string[]): string[] => (kind.test(classOf(config)) ? names : []);
  const prefixes = capturesChanges(connector) ? entriesMatching(config, PREFIX_KEY).map(([, prefix]) => prefix) : [];
  const heartbeat = config.get('topic.heartbeat.prefix') ?? config.get('heartbeat.topics.prefix');
  return [
    // Confluent's reporter.
    `${name}-success`,
    `${name}-error`,
    // Debezium's schema changes, signals and heartbeats.
    ...prefixes.flatMap((prefix) => [prefix, `${prefix}-signal`, `${heartbeat ?? '__debezium-heartbeat'}.${prefix}`]),
    ...ofClass(/OracleCdcSource/, `${name}-${ANY}-redo-log`, `${name}-${ANY}-heartbeat-topic`),
    ...ofClass(/Spanner(Connector|Cdc)/, `_sync_topic_spanner_connector_${name}`),
    ...ofClass(/Spanner(Connector|Cdc)/, `_rebalancing_topic_spanner_connector_${name}`),
    ...ofClass(/IcebergSink/, 'control-iceberg'),
    ...ofClass(/FilePulse/, 'connect-file-pulse-status'),
    ...ofClass(/MongoSource|MongoDbAtlasSource/, '__mongodb_heartbeats'),
    ...ofClass(/Replicator/, '__consumer_timestamps'),
    ...(config.has('confluent.topic.bootstrap.servers') ? ['_confluent-command'] : []),
  ].map((topic) => ({ key: 'the defaults of its class', name: topic }));
}
