import { unique } from '../../model/collections.ts';
import { DAY_MS, type Day, dayOf } from '../../model/time.ts';
import type { MetricResult } from './metrics.ts';

/** For each day that has a point: an amount for each name, or none. */
export type ColumnsByDay = Map<Day, (number | undefined)[]>;

/** The topics or principals of some results. Each has one place in the columns of all their days. */
export class SeriesNames {
  /** In order. */
  readonly names: string[];
  readonly #places: Map<string, number>;

  constructor(results: (MetricResult | undefined)[]) {
    const labels = results.flatMap((result) => result?.series.map(({ labels: [name = ''] }) => name) ?? []);
    this.names = unique(labels.filter((name) => name !== '')).sort();
    this.#places = new Map(this.names.map((name, at) => [name, at]));
  }

  /** Adds up each day's points. A series of any other name is left out. */
  byDay(result: MetricResult | undefined): ColumnsByDay {
    const byNumber = new Map<number, (number | undefined)[]>();
    for (const { labels, points } of result?.series ?? []) {
      const place = this.#places.get(labels[0] ?? '');
      if (place === undefined) continue;
      for (const { at, value } of points) {
        const dayNumber = Math.floor(at / DAY_MS);
        let column = byNumber.get(dayNumber);
        if (!column) {
          column = new Array(this.names.length);
          byNumber.set(dayNumber, column);
        }
        column[place] = (column[place] ?? 0) + value;
      }
    }
    return new Map([...byNumber].map(([dayNumber, column]) => [dayOf(dayNumber * DAY_MS), column]));
  }
}
