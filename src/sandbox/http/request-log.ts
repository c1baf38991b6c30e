import type { IncomingHttpHeaders } from 'node:http';
import type { ServiceName } from './service.ts';

export interface LoggedRequest {
  /** Absent when no service has such a route. */
  service: ServiceName | undefined;
  method: string;
  /** As the real service would see it, without the sandbox's prefix and the query. */
  path: string;
  query: URLSearchParams;
  /** The path with its parameters in braces. */
  route: string | undefined;
  /** Whether it asks for a change. A metrics query is a POST, but no write. */
  write: boolean;
  /** The id of the API key that it carried. */
  key: string | undefined;
  /** Fault rules and listeners always see these two; the log keeps them only with `logBodies`. */
  headers?: IncomingHttpHeaders;
  body?: string;
  /** Set once the sandbox has answered. */
  status?: number;
  fault?: string;
  /** Only with `logBodies`. */
  reply?: string;
}

export function countByService(requests: LoggedRequest[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { service = 'unknown' } of requests) counts[service] = (counts[service] ?? 0) + 1;
  return counts;
}
