import { z } from 'zod';
import { covers, ENVIRONMENT_ADMINS } from '../access.ts';
import { json, Refusal, type Reply } from '../http/reply.ts';
import { type Call, parseBody, requiredQuery, type Service } from '../http/service.ts';
import type { RoleBinding } from '../state/role-bindings.ts';
import { cloudError, forbidden, objectMetadata, page } from './cloud-api.ts';

const PATH = '/iam/v2/role-bindings';

const NewBinding = z.object({
  principal: z.string().startsWith('User:'),
  role_name: z.string().min(1),
  crn_pattern: z.string().startsWith('crn://'),
});

function render(call: Call, { id, principal, role, crn }: RoleBinding): object {
  return {
    api_version: 'iam/v2',
    kind: 'RoleBinding',
    id,
    metadata: objectMetadata(call, `${PATH}/${id}`, `${call.org.crn}/role-binding=${id}`),
    principal,
    role_name: role,
    crn_pattern: crn,
  };
}

function matchesSearch(call: Call, search: string, crn: string): boolean {
  if (search.endsWith('/*')) return covers(search.slice(0, -2), crn);
  if (crn === search) return true;
  if (!call.quirks.roleBindingsMatchPartially) return false;
  const extendsName = crn.startsWith(search) && !crn.slice(search.length).includes('/');
  return extendsName || (crn.endsWith('*') && covers(crn, search));
}

function list(call: Call): Reply {
  const search = requiredQuery(call, 'crn_pattern');
  if (!call.caller.has(ENVIRONMENT_ADMINS, search)) throw forbidden(call);
  const principal = call.query.get('principal');
  const role = call.query.get('role_name');
  const candidates = principal ? call.org.roleBindings.of(principal) : call.org.roleBindings.list();
  const items = candidates.filter((item) => (!role || item.role === role) && matchesSearch(call, search, item.crn));
  return page(call, { apiVersion: 'iam/v2', kind: 'RoleBinding', items, render: (item) => render(call, item) });
}

function create(call: Call): Reply {
  const { principal, role_name: role, crn_pattern: crn } = parseBody(call, NewBinding, 422);
  if (!call.caller.has(ENVIRONMENT_ADMINS, crn)) throw forbidden(call);
  if (call.org.clusters.some((cluster) => cluster.kind === 'Basic' && crn.startsWith(`${cluster.crn}/kafka=`))) {
    throw call.refuse(400, 'Basic clusters do not support roles on Kafka resources');
  }
  if (call.org.roleBindings.of(principal).some((other) => other.role === role && other.crn === crn)) {
    throw call.refuse(409, 'The role binding already exists');
  }
  return json(render(call, call.org.roleBindings.add({ principal, role, crn })), 201);
}

function namedBinding(call: Call): RoleBinding {
  const binding = call.org.roleBindings.get(call.param('id'));
  if (binding && call.caller.has(ENVIRONMENT_ADMINS, binding.crn)) return binding;
  const message = 'Either unauthorized to access role binding or role binding does not exist';
  throw new Refusal(json({ error_code: 40301, message }, 403));
}

export const roleBindings: Service = {
  name: 'role-bindings',
  host: 'cloud',
  error: cloudError,
  routes: {
    [`GET ${PATH}`]: list,
    [`POST ${PATH}`]: create,
    [`GET ${PATH}/{id}`]: (call) => json(render(call, namedBinding(call))),
    [`DELETE ${PATH}/{id}`]: (call) => {
      const binding = namedBinding(call);
      call.org.roleBindings.remove(binding);
      return json(render(call, binding));
    },
  },
};
