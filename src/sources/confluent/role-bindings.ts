import { z } from 'zod';
import type { RoleBinding } from '../../model/access.ts';
import type { HttpReader } from '../http/reader.ts';
import { cloudList } from './cloud-list.ts';

export const ROLE_BINDINGS_PATH = '/iam/v2/role-bindings';

export const NEEDS_ENVIRONMENT_ADMIN = "Give the Cloud key's account the EnvironmentAdmin or OrganizationAdmin role.";

const bindingRow = z
  .object({ id: z.string(), principal: z.string(), role_name: z.string(), crn_pattern: z.string() })
  .transform(
    (row): RoleBinding => ({ id: row.id, principal: row.principal, role: row.role_name, crn: row.crn_pattern }),
  );

/** The service searches by partial match, so callers compare each row's own CRN. `{crn}/*` takes in all below it. */
export function listRoleBindings(api: HttpReader, crnPattern: string): Promise<RoleBinding[]> {
  const options = { query: { crn_pattern: crnPattern }, whenDenied: NEEDS_ENVIRONMENT_ADMIN };
  return cloudList(api, ROLE_BINDINGS_PATH, bindingRow, options);
}
