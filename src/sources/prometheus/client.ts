import { z } from 'zod';
import { SourceError } from '../../model/errors.ts';
import { scrub } from '../../model/secrets.ts';
import type { HttpReader } from '../http/reader.ts';

/** Prometheus gives a query two minutes by default, which is four times our usual limit. */
const PATIENCE = 4;

/** From `from` up to, but not including, `until`. */
export interface Span {
  from: number;
  until: number;
}

export interface Sample {
  labels: Record<string, string>;
  /** May be NaN. */
  value: number;
}

export interface RangeSeries {
  labels: Record<string, string>;
  points: { at: number; value: number }[];
}

const labels = z.record(z.string(), z.string());
const point = z
  .tuple([z.number(), z.string()])
  .transform(([seconds, text]) => ({ at: Math.round(seconds * 1000), value: Number(text) }));
const vector = z.object({ result: z.array(z.object({ metric: labels, value: point })) });
const matrix = z.object({ result: z.array(z.object({ metric: labels, values: z.array(point) })) });

export class Prometheus {
  readonly #api: HttpReader;

  constructor(api: HttpReader) {
    this.#api = api;
  }

  async instant(query: string, at: number): Promise<Sample[]> {
    const { result } = await this.#ask('/api/v1/query', { query, time: timeOf(at) }, vector);
    return result.map(({ metric, value }) => ({ labels: metric, value: value.value }));
  }

  /** Evaluates a query at the end of each step of the span. */
  async range(query: string, { from, until }: Span, stepMs: number): Promise<RangeSeries[]> {
    const form = { query, start: timeOf(from + stepMs), end: timeOf(until), step: `${stepMs}ms` };
    const { result } = await this.#ask('/api/v1/query_range', form, matrix);
    return result.map(({ metric, values }) => ({ labels: metric, points: values }));
  }

  /** The metrics that match a selector. It reads only the index, so it can name one whose samples lie just outside the span. */
  async metricNames(selector: string, span?: Span): Promise<string[]> {
    const reply = await this.#api.get('/api/v1/label/__name__/values', {
      query: { 'match[]': selector, start: span && timeOf(span.from), end: span && timeOf(span.until) },
      schema: replyOf(z.array(z.string()).nullish()),
      patience: PATIENCE,
    });
    return whole(reply) ?? [];
  }

  async #ask<T>(path: string, form: Record<string, string>, data: z.ZodType<T>): Promise<T> {
    return whole(await this.#api.query(path, { form, schema: replyOf(data), patience: PATIENCE }));
  }
}

export function isTooLarge(error: unknown): boolean {
  return error instanceof SourceError && error.status === 422 && /too many samples/.test(error.message);
}

/** A label value in PromQL, which takes JSON's escapes. */
export function quoted(text: string): string {
  return JSON.stringify(text);
}

interface Reply<T> {
  data: T;
  warnings?: string[] | null;
}

function replyOf<T>(data: z.ZodType<T>): z.ZodType<Reply<T>> {
  return z.object({ status: z.literal('success'), data, warnings: z.array(z.string()).nullish() }) as z.ZodType<
    Reply<T>
  >;
}

/** Remote read and Thanos answer 200 with a warning when a store is down. Notes on the query's style are harmless. */
function whole<T>({ data, warnings }: Reply<T>): T {
  const warning = warnings?.find((text) => !text.startsWith('PromQL info'));
  if (warning === undefined) return data;
  throw new SourceError(
    'cut_off',
    `Prometheus warned that its answer may be partial: ${scrub(warning).replace(/\s+/g, ' ').slice(0, 300)}.`,
    'Correct what it names, and run again.',
  );
}

function timeOf(epochMs: number): string {
  return new Date(epochMs).toISOString();
}
