import type { Call } from '../../http/service.ts';
import { MINUTE } from '../../state/clock.ts';
import type { SeriesGroup } from './evaluate.ts';

const LIFETIME = 30 * MINUTE;
const MOST_OPEN = 500;

/** Where a paged query stands: its groups, and the first that has not been sent. */
export interface Cursor {
  groups: SeriesGroup[];
  next: number;
}

export class Cursors {
  readonly #open = new Map<string, Cursor & { body: string; expiresAt: number }>();
  #issued = 0;

  save(call: Call, cursor: Cursor): string {
    const token = Buffer.from(`cursor:${++this.#issued}`).toString('base64url');
    this.#open.set(token, { ...cursor, body: call.body, expiresAt: call.now + LIFETIME });
    const [oldest] = this.#open.keys();
    if (this.#open.size > MOST_OPEN && oldest) this.#open.delete(oldest);
    return token;
  }

  resume(call: Call, token: string): Cursor {
    const cursor = this.#open.get(token);
    if (!cursor || cursor.expiresAt < call.now) throw call.refuse(400, 'The page token is invalid or has expired');
    if (cursor.body !== call.body) throw call.refuse(400, 'The page token belongs to a different query');
    return cursor;
  }
}
