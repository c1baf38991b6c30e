import { writerFor } from '../http/writer.ts';
import { type ConnectApi, connectorPath } from './connectors.ts';

/** The service answers at once, and the state follows. */
export function steerConnector(api: ConnectApi, name: string, verb: 'pause' | 'resume'): Promise<void> {
  const whenDenied = "Give the key's account a role that may pause connectors, such as CloudClusterAdmin.";
  return writerFor(api.reader).send('PUT', `${connectorPath(api, name)}/${verb}`, { whenDenied });
}

const whenDenied = "Give the key's account a role that may create and delete connectors, such as CloudClusterAdmin.";

export function deleteConnector(api: ConnectApi, name: string): Promise<void> {
  return writerFor(api.reader).send('DELETE', connectorPath(api, name), { whenDenied });
}

/** Confluent starts it at `offsets`. A worker takes none here, so it is left stopped, which needs Connect 3.7. */
export function createConnector(
  api: ConnectApi,
  name: string,
  config: Record<string, string>,
  offsets: string | undefined,
): Promise<void> {
  const start = api.runtime === 'confluent' ? offsets && `,"offsets":${offsets}` : ',"initial_state":"STOPPED"';
  const jsonText = `{"name":${JSON.stringify(name)},"config":${JSON.stringify(config)}${start ?? ''}}`;
  return writerFor(api.reader).send('POST', api.connectorsPath, { jsonText, whenDenied, patience: 2 });
}

/** For a stopped connector of a worker. */
export function setOffsets(api: ConnectApi, name: string, offsets: string): Promise<void> {
  const jsonText = `{"offsets":${offsets}}`;
  return writerFor(api.reader).send('PATCH', `${connectorPath(api, name)}/offsets`, { jsonText, patience: 2 });
}
