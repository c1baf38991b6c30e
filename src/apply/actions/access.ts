import { collectAcls, collectRoleBindings } from '../../collect/access.ts';
import { kafkaRest } from '../../collect/cluster.ts';
import { aclKey, bindingKey, type RoleBinding } from '../../model/access.ts';
import { demand, valueIfMeasured } from '../../model/evidence.ts';
import type { Acl } from '../../model/inventory.ts';
import { cloudApi } from '../../providers/confluent/cloud.ts';
import { createRestAcls, deleteRestAcl } from '../../sources/confluent/writes/acls.ts';
import { createRoleBinding, deleteRoleBinding } from '../../sources/confluent/writes/role-bindings.ts';
import type { HttpReader } from '../../sources/http/reader.ts';
import { createAcls, deleteAcls } from '../../sources/kafka/writes/acls.ts';
import { clusterOf, kafkaOf, type Target } from '../target.ts';
import { type Actions, doneIf, problemsIn, SINGLE_CALLS, sendEach, sendHalving } from './action.ts';

/** ACLs are changed over the API that listed them, since the two name principals differently. */
function restOf(target: Target): HttpReader | undefined {
  return valueIfMeasured(kafkaRest(target.run, clusterOf(target)));
}

function aclsIn(changes: { acl: Acl }[]): Acl[] {
  return changes.map(({ acl }) => acl);
}

async function whichAclsExist(target: Target, changes: { acl: Acl }[]): Promise<boolean[]> {
  const listed = new Set(demand(await collectAcls(target.run, clusterOf(target))).map(aclKey));
  return changes.map(({ acl }) => listed.has(aclKey(acl)));
}

async function whichBindingsExist(target: Target, changes: { binding: RoleBinding }[]): Promise<boolean[]> {
  const listed = new Set(demand(await collectRoleBindings(target.run, clusterOf(target))).bindings.map(bindingKey));
  return changes.map(({ binding }) => listed.has(bindingKey(binding)));
}

export const accessActions: Actions<'create-acl' | 'delete-acl' | 'create-binding' | 'delete-binding'> = {
  'create-acl': {
    batchSize: 200,
    async send(target, changes) {
      const rest = restOf(target);
      if (!rest) return problemsIn(await createAcls(await kafkaOf(target), aclsIn(changes)));
      return sendHalving(aclsIn(changes), async (acls) => {
        await createRestAcls(rest, acls);
        return acls.map(() => undefined);
      });
    },
    inspect: async (target, changes) => (await whichAclsExist(target, changes)).map(doneIf),
  },
  'delete-acl': {
    batchSize: SINGLE_CALLS,
    async send(target, changes) {
      const rest = restOf(target);
      if (!rest) return problemsIn(await deleteAcls(await kafkaOf(target), aclsIn(changes)));
      return sendEach(aclsIn(changes), (acl) => deleteRestAcl(rest, acl));
    },
    inspect: async (target, changes) => (await whichAclsExist(target, changes)).map((exists) => doneIf(!exists)),
  },
  'create-binding': {
    batchSize: SINGLE_CALLS,
    send: ({ run }, changes) =>
      sendEach(changes, async ({ binding }) => createRoleBinding(demand(cloudApi(run)), binding)),
    inspect: async (target, changes) => (await whichBindingsExist(target, changes)).map(doneIf),
  },
  'delete-binding': {
    batchSize: SINGLE_CALLS,
    send: ({ run }, changes) =>
      sendEach(changes, async ({ binding }) => deleteRoleBinding(demand(cloudApi(run)), binding)),
    inspect: async (target, changes) => (await whichBindingsExist(target, changes)).map((exists) => doneIf(!exists)),
  },
};
