import type { RoleBinding } from '../../../model/access.ts';
import type { HttpReader } from '../../http/reader.ts';
import { route } from '../../http/service.ts';
import { writerFor } from '../../http/writer.ts';
import { ROLE_BINDINGS_PATH, NEEDS_ENVIRONMENT_ADMIN as whenDenied } from '../role-bindings.ts';

export function deleteRoleBinding(api: HttpReader, { id }: RoleBinding): Promise<void> {
  return writerFor(api).send('DELETE', ROLE_BINDINGS_PATH + route`/${id}`, { whenDenied });
}

/** It gets a new id. */
export function createRoleBinding(api: HttpReader, { principal, role, crn }: RoleBinding): Promise<void> {
  const json = { principal, role_name: role, crn_pattern: crn };
  return writerFor(api).send('POST', ROLE_BINDINGS_PATH, { json, whenDenied });
}
