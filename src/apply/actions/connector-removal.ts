import type { SavedConnector } from '../../model/change.ts';
import type { Connector } from '../../model/connector.ts';
import { TopicwiseError } from '../../model/errors.ts';
import type { Standing } from '../../model/plan.ts';
import { askingForSecrets } from '../../retire/connector-deletion.ts';
import { secretsGivenFor } from '../../settings/connector-secrets.ts';
import { sampleOffsets } from '../../sources/connect/connectors.ts';
import { createConnector, deleteConnector, setOffsets, steerConnector } from '../../sources/connect/writes.ts';
import { connectApiOf, type Target } from '../target.ts';
import { type Actions, doneIf, SINGLE_CALLS, sendEach, stillUnderWay, waitUntil } from './action.ts';
import { liveConnectors, STATE_WAIT_MS } from './connectors.ts';

const NO_OFFSETS = '[]';

function hasOffsets(saved: SavedConnector): saved is SavedConnector & { offsets: string } {
  return saved.offsets !== undefined && saved.offsets !== NO_OFFSETS;
}

async function standingOfCreation(target: Target, saved: SavedConnector, live?: Connector): Promise<Standing> {
  if (!live) {
    const given = secretsGivenFor(target.run.settings, saved.name);
    const lacking = saved.secrets.filter((key) => !given.get(key));
    return lacking.length === 0 ? 'pending' : { conflict: askingForSecrets(saved.name, lacking) };
  }
  if (Object.entries(saved.config).some(([key, value]) => live.config.get(key) !== value))
    return { conflict: `Another connector called ${saved.name} has been created since, and is left alone.` };
  // A worker's connector comes back in three calls, and stands stopped between them.
  if (saved.runtime === 'confluent' || !['STOPPED', 'UNKNOWN'].includes(live.state)) return 'done';
  if (saved.state !== 'STOPPED') return 'pending';
  return doneIf(!hasOffsets(saved) || !(await sampleOffsets(await connectApiOf(target, saved), saved.name)).empty);
}

async function bringBack(target: Target, saved: SavedConnector): Promise<void> {
  const { name, runtime, state } = saved;
  const api = await connectApiOf(target, saved);
  const current = async (): Promise<Connector | undefined> => (await liveConnectors(target, [saved]))[0];
  const live = await current();
  const standing = await standingOfCreation(target, saved, live);
  if (typeof standing === 'object') throw new TopicwiseError(standing.conflict, 'Run undo again to see its plan.');
  if (standing === 'done') return;
  if (!live) {
    const given = secretsGivenFor(target.run.settings, name);
    const config = { ...saved.config, ...Object.fromEntries(saved.secrets.map((key) => [key, given.get(key) ?? ''])) };
    await createConnector(api, name, config, hasOffsets(saved) ? saved.offsets : undefined);
  }
  if (runtime === 'self-managed') {
    if (!(await waitUntil(target.run, STATE_WAIT_MS, async () => (await current())?.state === 'STOPPED')))
      throw stillUnderWay('The worker has not taken it up yet.');
    if (hasOffsets(saved)) await setOffsets(api, name, saved.offsets);
    if (state !== 'PAUSED' && state !== 'STOPPED') await steerConnector(api, name, 'resume');
  }
  if (state === 'PAUSED') await steerConnector(api, name, 'pause');
}

async function look(target: Target, changes: { connector: SavedConnector }[]): Promise<(Connector | undefined)[]> {
  const wanted = changes.map(({ connector }) => connector);
  return liveConnectors(target, wanted);
}

export const connectorRemovalActions: Actions<'delete-connector' | 'create-connector'> = {
  'delete-connector': {
    batchSize: SINGLE_CALLS,
    send: (target, changes) =>
      sendEach(changes, async ({ connector }) =>
        deleteConnector(await connectApiOf(target, connector), connector.name),
      ),
    async inspect(target, changes) {
      const live = await look(target, changes);
      return changes.map(({ connector }, index) => doneIf(!live[index] || live[index].id !== connector.id));
    },
  },
  'create-connector': {
    // Each one makes the workers rebalance, and they refuse other changes meanwhile.
    batchSize: 1,
    send: (target, changes) => sendEach(changes, ({ connector }) => bringBack(target, connector)),
    async inspect(target, changes) {
      const live = await look(target, changes);
      return Promise.all(changes.map(({ connector }, index) => standingOfCreation(target, connector, live[index])));
    },
  },
};
