import { json, type Reply } from '../http/reply.ts';
import type { Call } from '../http/service.ts';
import { timestamp } from '../state/clock.ts';
import type { Cluster } from '../state/cluster.ts';
import type { Environment } from '../state/environment.ts';
import { digest } from '../state/random.ts';

export function cloudError(status: number, detail: string): Reply {
  const code = status === 403 ? 'forbidden_access' : undefined;
  return json(
    { errors: [{ id: digest(detail).slice(0, 32), status: String(status), code, detail, source: {} }] },
    status,
  );
}

/** The Cloud API gives this same answer for what is forbidden, deleted or unknown. */
export function forbidden(call: Call): Error {
  return call.refuse(403, 'Forbidden Access');
}

export function visibleEnvironment(call: Call, id: string): Environment {
  const environment = call.org.environments.find((candidate) => candidate.id === id);
  if (!environment || !call.caller.sees(environment.crn)) throw forbidden(call);
  return environment;
}

export function visibleCluster(call: Call, environmentId: string, id: string): Cluster {
  const cluster = visibleEnvironment(call, environmentId).clusters.find((candidate) => candidate.id === id);
  if (!cluster || !call.caller.sees(cluster.crn)) throw forbidden(call);
  return cluster;
}

const FOUNDED = timestamp(Date.UTC(2024, 5, 3));

export function objectMetadata(call: Call, path: string, crn: string): object {
  return { self: call.base + path, resource_name: crn, created_at: FOUNDED, updated_at: FOUNDED };
}

export function reference(call: Call, collection: string, { id, crn }: { id: string; crn: string }): object {
  return { id, related: `${call.base}${collection}/${id}`, resource_name: crn };
}

export interface Listing<Item> {
  apiVersion: string;
  kind: string;
  items: Item[];
  render(item: Item): object;
  pageSizes?: { usual: number; largest: number };
}

function pageStart(call: Call): number {
  const token = call.query.get('page_token');
  if (!token) return 0;
  const start = /^after:(\d+)$/.exec(Buffer.from(token, 'base64url').toString())?.[1];
  if (start === undefined) throw call.refuse(400, 'The page token is not valid');
  return Number(start);
}

/** One page of a Cloud API list. */
export function page<Item>(call: Call, { apiVersion, kind, items, render, pageSizes }: Listing<Item>): Reply {
  const { usual, largest } = pageSizes ?? { usual: 10, largest: 100 };
  const asked = Number(call.query.get('page_size') ?? usual);
  if (!Number.isInteger(asked) || asked < 1 || asked > largest) {
    throw call.refuse(400, `page_size must be between 1 and ${largest}`);
  }
  const start = pageStart(call);
  const end = start + (pageSizes ? asked : Math.min(asked, call.quirks.largestCloudPage));
  const first = call.base + call.path;
  const nextQuery = new URLSearchParams(call.query);
  nextQuery.set('page_token', Buffer.from(`after:${end}`).toString('base64url'));
  const data = items.slice(start, end).map((item) => ({ api_version: apiVersion, kind, ...render(item) }));
  return json({
    api_version: apiVersion,
    kind: `${kind}List`,
    metadata: { first, next: end < items.length ? `${first}?${nextQuery}` : undefined },
    data: data.length === 0 && call.quirks.emptyListsAreNull ? null : data,
  });
}
