import type { ActionName, Change } from '../../model/change.ts';
import { groupBy } from '../../model/collections.ts';
import type { Standing } from '../../model/plan.ts';
import { lookAgain } from '../../run/run.ts';
import type { Target } from '../target.ts';
import { accessActions } from './access.ts';
import type { Action, Actions } from './action.ts';
import { catalogActions } from './catalog.ts';
import { connectorRemovalActions } from './connector-removal.ts';
import { connectorActions } from './connectors.ts';
import { groupActions } from './groups.ts';
import { patchActions } from './patch.ts';
import { recordActions } from './records.ts';
import { retentionActions } from './retention.ts';
import { retirementActions } from './retirement.ts';
import { schemaActions } from './schemas.ts';
import { statementActions } from './statements.ts';
import { topicActions } from './topics.ts';

const ACTIONS: Actions<ActionName> = {
  ...accessActions,
  ...catalogActions,
  ...connectorActions,
  ...connectorRemovalActions,
  ...groupActions,
  ...patchActions,
  ...recordActions,
  ...retentionActions,
  ...retirementActions,
  ...schemaActions,
  ...statementActions,
  ...topicActions,
};

/** Hand it changes of that name only. */
export function actionFor(name: ActionName): Action<Change> {
  return ACTIONS[name];
}

/** How the live state stands to each change, of whatever kinds, in one fresh look. */
export async function inspectChanges<C extends Change>(target: Target, changes: C[]): Promise<Map<C, Standing>> {
  const fresh = { ...target, run: lookAgain(target.run) };
  const standings = new Map<C, Standing>();
  for (const [name, same] of groupBy(changes, ({ action }) => action)) {
    const answers = await actionFor(name).inspect(fresh, same);
    for (const [index, change] of same.entries()) standings.set(change, answers[index] ?? 'pending');
  }
  return standings;
}
