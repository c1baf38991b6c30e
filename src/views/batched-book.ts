import { groupBy } from '../model/collections.ts';
import type { Dimension, Selection, Sum } from '../model/split.ts';
import type { Run } from '../run/run.ts';
import { SplitReader } from '../store/cost/read-split.ts';
import { CostBook } from '../workflows/cost/book.ts';

const FILTERS = [
  ['clusters', 'clusterId'],
  ['teams', 'team'],
  ['lineTypes', 'lineType'],
] as const;

/**
 * The same book, for a caller that will ask each question once for every cluster, team and line type.
 * Each question then costs one query in all, and not one for each.
 */
export function batchedBook(run: Run, book: CostBook): CostBook {
  return new CostBook(new BatchedReader(book.reader), book.records, run.now);
}

class BatchedReader extends SplitReader {
  readonly #reader: SplitReader;
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(reader: SplitReader) {
    super(reader.workspace, reader.view, reader.index, reader.labels);
    this.#reader = reader;
  }

  /** The sums for one team are its rows among the sums by team, and likewise for a cluster or a line type. */
  override async sums<D extends Dimension>(by: D[], selection: Selection): Promise<Sum<D>[]> {
    if (selection.names) return this.#reader.sums(by, selection);
    const [filter, dimension] = FILTERS.find(([name]) => selection[name]?.length === 1) ?? [];
    if (!filter || !dimension) return this.#once([by, selection], () => this.#reader.sums(by, selection));
    const [wider, all] = [[...new Set([...by, dimension])], { ...selection, [filter]: undefined }];
    const groups = await this.#once([wider, all, dimension], async () =>
      groupBy(await this.#reader.sums(wider, all), (sum): string | undefined => sum[dimension]),
    );
    return groups.get(selection[filter]?.[0]) ?? [];
  }

  override billed(selection: Selection, fullCoverage: number): ReturnType<SplitReader['billed']> {
    return this.#once([{ ...selection, teams: undefined }], () => this.#reader.billed(selection, fullCoverage));
  }

  #once<T>(question: unknown[], ask: () => Promise<T>): Promise<T> {
    const key = JSON.stringify(question);
    if (!this.#answers.has(key)) this.#answers.set(key, ask());
    return this.#answers.get(key) as Promise<T>;
  }
}
