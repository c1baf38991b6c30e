import { json, type Reply } from '../http/reply.ts';
import { statusOf } from '../http/service.ts';

/** The error format of Kafka REST, Connect, the registry and the catalog. */
export function codedError(code: number, message: string): Reply {
  return json({ error_code: code, message }, statusOf(code));
}
