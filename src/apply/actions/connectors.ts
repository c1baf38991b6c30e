import type { ConnectorRef } from '../../model/change.ts';
import { type Connector, connectorKey } from '../../model/connector.ts';
import type { Standing } from '../../model/plan.ts';
import { listConnectors } from '../../sources/connect/connectors.ts';
import { steerConnector } from '../../sources/connect/writes.ts';
import { connectApiOf, type Target } from '../target.ts';
import { type Action, type Actions, doneIf, SINGLE_CALLS, sendEach, stillUnderWay, waitUntil } from './action.ts';

export const STATE_WAIT_MS = 30_000;

type Changes = { connector: ConnectorRef }[];

/** For each, the connector that has its name now. */
export async function liveConnectors(target: Target, wanted: ConnectorRef[]): Promise<(Connector | undefined)[]> {
  const apis = new Set(await Promise.all(wanted.map((connector) => connectApiOf(target, connector))));
  const listed = (await Promise.all([...apis].map(listConnectors))).flat();
  const live = new Map(listed.map((connector) => [connectorKey(connector), connector]));
  return wanted.map((connector) => live.get(connectorKey(connector)));
}

async function standings(target: Target, changes: Changes, wantPaused: boolean): Promise<Standing[]> {
  const wanted = changes.map(({ connector }) => connector);
  const live = await liveConnectors(target, wanted);
  return wanted.map((connector, index) => {
    const now = live[index];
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
        steerConnector(await connectApiOf(target, connector), connector.name, verb),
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
