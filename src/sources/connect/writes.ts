import { writerFor } from '../http/writer.ts';
import { type ConnectApi, connectorPath } from './connectors.ts';

/** The service answers at once, and the state follows. */
export function steerConnector(api: ConnectApi, name: string, verb: 'pause' | 'resume'): Promise<void> {
  const whenDenied = "Give the key's account a role that may pause connectors, such as CloudClusterAdmin.";
  return writerFor(api.reader).send('PUT', `${connectorPath(api, name)}/${verb}`, { whenDenied });
}
