import { connectApis } from '../../collect/connectors/connectors.ts';
import type { ConnectorRef } from '../../model/change.ts';
import type { Connector } from '../../model/connector.ts';
import { TopicwiseError } from '../../model/errors.ts';
import type { Standing } from '../../model/plan.ts';
import { type ConnectApi, listConnectors } from '../../sources/connect/connectors.ts';
import { steerConnector } from '../../sources/connect/writes.ts';
import { clusterOf, type Target } from '../target.ts';
import { type Action, type Actions, doneIf, SINGLE_CALLS, sendEach, stillUnderWay, waitUntil } from './action.ts';

const STATE_WAIT_MS = 30_000;

type Changes = { connector: ConnectorRef }[];

async function apiOf(target: Target, { runtime, name }: ConnectorRef): Promise<ConnectApi> {
  const api = (await connectApis(target.run, clusterOf(target))).find((one) => one.runtime === runtime);
  if (api) return api;
  const nextStep = runtime === 'confluent' ? 'Set the Cloud API key and CONFLUENT_ENVIRONMENT_ID.' : 'Set CONNECT_URL.';
  throw new TopicwiseError(`The Connect service that runs ${name} is not configured.`, nextStep);
}

async function standings(target: Target, changes: Changes, wantPaused: boolean): Promise<Standing[]> {
  const apis = new Set(await Promise.all(changes.map(({ connector }) => apiOf(target, connector))));
  const keyOf = ({ runtime, name }: ConnectorRef): string => `${runtime} ${name}`;
  const listed = (await Promise.all([...apis].map(listConnectors))).flat();
  const live = new Map<string, Connector>(listed.map((connector) => [keyOf(connector), connector]));
  return changes.map(({ connector }) => {
    const now = live.get(keyOf(connector));
    if (!now || now.id !== connector.id) return { conflict: `Connector ${connector.name} has been deleted since.` };
    return doneIf((now.state === 'PAUSED') === wantPaused);
  });
}

function steering(verb: 'pause' | 'resume'): Action<Changes[number]> {
  const inspect = (target: Target, changes: Changes): Promise<Standing[]> =>
    standings(target, changes, verb === 'pause');
  return {
    batchSize: SINGLE_CALLS,
    inspect,
    async send(target, changes) {
      const problems = await sendEach(changes, async ({ connector }) =>
        steerConnector(await apiOf(target, connector), connector.name, verb),
      );
      let lagging: boolean[] = [];
      await waitUntil(target.run, STATE_WAIT_MS, async () => {
        // The request was accepted, so a failure to watch it take effect is no failure of the change.
        const now = await inspect(target, changes).catch((): Standing[] => []);
        lagging = now.map((standing, index) => standing === 'pending' && !problems[index]);
        return !lagging.includes(true);
      });
      return problems.map((problem, index) =>
        lagging[index] ? stillUnderWay(`It has not followed the ${verb} yet.`) : problem,
      );
    },
  };
}

export const connectorActions: Actions<'pause-connector' | 'resume-connector'> = {
  'pause-connector': steering('pause'),
  'resume-connector': steering('resume'),
};
