import type { ZodType } from 'zod';
import type { HttpAccess } from '../../model/http-access.ts';

/** An HTTP API, with the words that its error messages need. */
export interface Service extends HttpAccess {
  /** As it reads at the start of a sentence: `The Metrics API`. */
  name: string;
  /** The settings to check when the address is wrong: `CONFLUENT_METRICS_URL`. */
  urlSetting: string;
  /** The settings to check after a 401. */
  credentialSettings: string;
  /** The next step after a 403, naming the role. A request can give its own. */
  whenDenied: string;
  headers?: Record<string, string>;
  /** Requests in flight, in place of the usual number. */
  workers?: number;
  /** The most requests a second, where others share the service's allowance. */
  perSecond?: { reads: number; writes: number };
}

type QueryValue = string | number | boolean;

export interface RequestOptions {
  query?: Record<string, QueryValue | QueryValue[] | undefined>;
  headers?: Record<string, string>;
  json?: unknown;
  /** JSON that is sent as it is, for numbers that JavaScript would round. */
  jsonText?: string;
  form?: Record<string, string>;
  whenDenied?: string;
  whenNotFound?: string;
  /** For calls that are slow by nature: a multiple of the usual time limit. */
  patience?: number;
}

export interface ReplyOptions<T> extends RequestOptions {
  schema: ZodType<T>;
  /** In place of `JSON.parse`, for replies whose big integers must stay exact. */
  parse?: (text: string) => unknown;
}

export interface RowOptions<T> extends RequestOptions {
  row: ZodType<T>;
  keep?(row: T): boolean;
  /** Spares the parsing of rows that `keep` would drop: it must match the text of every wanted row. */
  mentioning?: RegExp;
}

/** A template tag that percent-encodes each value, so that a name stays one path segment. */
export function route(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  // Servers resolve "." and ".." as steps in the path.
  const segments = values.map((value) =>
    encodeURIComponent(value).replace(/^\.\.?$/, (dots) => '%2E'.repeat(dots.length)),
  );
  return String.raw({ raw: parts }, ...segments);
}
