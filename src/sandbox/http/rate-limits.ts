import { htmlPage, type Reply, withHeaders } from './reply.ts';
import type { Service, ServiceName } from './service.ts';

/** With `writes`, those are counted apart from the other requests. */
export type RateLimits = Partial<Record<ServiceName, { requests: number; writes?: number; perSeconds: number }>>;

/** The only limits that Confluent publishes for these services. */
export const PUBLISHED_LIMITS: RateLimits = { registry: { requests: 75, writes: 25, perSeconds: 1 } };

export function tooManyRequests(service: Service, waitSeconds: number): Reply {
  if (service.name === 'kafka-rest') return htmlPage(429, 'Too Many Requests');
  const wait = String(waitSeconds);
  const headers: Record<string, string> =
    service.name === 'metrics' ? { 'ratelimit-remaining': '0', 'ratelimit-reset': wait } : { 'retry-after': wait };
  return withHeaders(service.error(429, 'Too Many Requests'), headers);
}

/** Counts requests in fixed windows of real time, since that is what clients wait in. */
export class RateLimiter {
  readonly #limits: RateLimits;
  readonly #windows = new Map<string, { endsAt: number; count: number }>();

  constructor(limits: RateLimits) {
    this.#limits = limits;
  }

  /** The 429 to send, if this request is one too many for its service at that address. */
  refusalFor(service: Service, base: string, isWrite: boolean): Reply | undefined {
    const limit = this.#limits[service.name];
    if (!limit) return undefined;
    const now = performance.now();
    const writes = isWrite ? limit.writes : undefined;
    const key = `${service.name} ${base} ${writes}`;
    let window = this.#windows.get(key);
    if (!window || window.endsAt <= now) {
      window = { endsAt: now + limit.perSeconds * 1000, count: 0 };
      this.#windows.set(key, window);
    }
    if (++window.count <= (writes ?? limit.requests)) return undefined;
    return tooManyRequests(service, Math.ceil((window.endsAt - now) / 1000));
  }
}
