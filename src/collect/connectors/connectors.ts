import type { Connector } from '../../model/connector.ts';
import { attempt, type Evidence, type Gap, measured, notMeasured, valueIfMeasured } from '../../model/evidence.ts';
import { keyPair } from '../../settings/confluent.ts';
import { connectSettings } from '../../settings/connectors.ts';
import type { Settings } from '../../settings/settings.ts';
import { type ConnectApi, listConnectors, readWorkerClusterId } from '../../sources/connect/connectors.ts';
import { route } from '../../sources/http/service.ts';
import { cloudApi } from '../cloud.ts';
import type { Cluster } from '../cluster.ts';
import { collector, connection, type Run } from '../run.ts';
import { attemptConfigured, attemptIfOffered, clustersIfAny, sourceGaps } from '../side-sources.ts';

/** A cluster can have Confluent's connectors and its own at once, and either listing can fail alone. */
export interface ConnectorListing {
  connectors: Connector[];
  /** How many of the Connect services answered. */
  answered: number;
  gaps: Gap[];
}

const NO_CONNECT = notMeasured(
  'not_configured',
  'No Kafka Connect is configured.',
  'Set CONNECT_URL, or for Confluent Cloud a Cloud API key and CONFLUENT_ENVIRONMENT_ID.',
);

export const workerApi = connection((run, settings: Settings): ConnectApi | undefined => {
  const { url, ...pair } = settings.read(connectSettings);
  if (url === undefined) return undefined;
  const reader = run.http.reader({
    name: 'Kafka Connect',
    url,
    credentials: keyPair(pair, 'CONNECT_API'),
    urlSetting: 'CONNECT_URL',
    credentialSettings: 'CONNECT_API_KEY and CONNECT_API_SECRET',
    whenDenied: 'Let the Connect user read connectors, their configs and their status.',
  });
  return { runtime: 'self-managed', reader, connectorsPath: '/connectors' };
});

export const workerClusterId = connection(
  (_run, api: ConnectApi): Promise<Evidence<string | undefined>> => attempt(() => readWorkerClusterId(api.reader)),
);

function confluentApi(run: Run, { platform, environmentId, id }: Cluster): ConnectApi | undefined {
  const cloud = valueIfMeasured(cloudApi(run));
  if (platform !== 'confluent' || environmentId === undefined || !cloud) return undefined;
  const whenDenied = "Check the ids, and give the Cloud key's account the Operator role on the cluster.";
  return {
    runtime: 'confluent',
    reader: run.http.reader({ ...cloud.service, name: 'The Connect API', whenDenied }),
    connectorsPath: route`/connect/v1/environments/${environmentId}/clusters/${id}/connectors`,
  };
}

/** An address that is given for all clusters counts for each, unless the worker says that it runs on another. */
async function ownWorkerApi(run: Run, cluster: Cluster): Promise<ConnectApi | undefined> {
  const api = workerApi(run, cluster.settings) ?? workerApi(run, run.settings);
  if (!api) return undefined;
  const others = (await clustersIfAny(run)).filter(({ id }) => id !== cluster.id);
  const runsOn = others.length === 0 ? undefined : valueIfMeasured(await workerClusterId(run, api));
  return others.some(({ id }) => id === runsOn) ? undefined : api;
}

/** At most one for each runtime. */
export const connectApis = connection(
  async (run, cluster: Cluster): Promise<ConnectApi[]> =>
    [confluentApi(run, cluster), await ownWorkerApi(run, cluster)].flatMap((api) => api ?? []),
);

export const collectConnectors = collector(async (run, cluster: Cluster): Promise<ConnectorListing> => {
  const lists = await Promise.all(
    (await connectApis(run, cluster)).map((api) =>
      (api.runtime === 'confluent' ? attemptIfOffered : attemptConfigured)(() => listConnectors(api)),
    ),
  );
  const connectors = lists.flatMap((list) => valueIfMeasured(list) ?? []);
  const evidence = lists.length === 0 ? [NO_CONNECT] : [...lists, configsOf(connectors)];
  return {
    connectors,
    answered: lists.filter((list) => list.measured).length,
    gaps: evidence.flatMap((one) => sourceGaps(one, 'connectors', cluster.id)),
  };
});

function configsOf(connectors: Connector[]): Evidence<unknown> {
  const bare = connectors.find(({ config }) => config.size === 0);
  if (!bare) return measured(undefined);
  const detail = `Connector ${bare.name} was listed without its config.`;
  return notMeasured('denied', detail, "Give the key's account a role that reads configs, such as CloudClusterAdmin.");
}
