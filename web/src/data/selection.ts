import { useQuery, useQueryClient } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { keyOfFinding } from '../../../src/model/finding.ts';
import type { FindingList, FindingRow } from '../../../src/views/shapes.ts';
import type { Source } from './source.ts';
import { readView, useEstate, useSource } from './use-view.ts';

export interface Selection {
  /** The ticked rows that are still candidates, as they are now. */
  rows: FindingRow[];
  /** Those that were ticked, and have since been deleted or judged otherwise. */
  dropped: FindingRow[];
  /** Why the ticks could not be compared with newer findings. */
  error: Error | null;
  has(row: FindingRow): boolean;
  set(rows: FindingRow[], selected: boolean): void;
  clear(): void;
}

type Ticks = ReadonlyMap<string, { row: FindingRow; revision: string }>;

const ROWS_A_REQUEST = 100;

const ticksByList = new Map<FindingList, Ticks>();

/** It outlives paging, searching and visits to other pages, so that a list can be put together from several. */
export function useSelection(list: FindingList): Selection {
  const { revision } = useEstate();
  const source = useSource();
  const queries = useQueryClient();
  const [ticks, setTicks] = useState<Ticks>(ticksByList.get(list) ?? new Map());
  const { data: candidates, error } = useQuery({
    queryKey: ['candidates', list, revision],
    queryFn: () => readCandidates(source, list),
    enabled: [...ticks.values()].some((tick) => tick.revision !== revision),
    staleTime: Infinity,
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: a tick is stamped with the revision, so the rows must follow it.
  useEffect(() => void queries.invalidateQueries({ queryKey: ['findings'] }, { cancelRefetch: false }), [revision]);

  const current = new Map(
    [...ticks].map(([key, tick]) => [key, tick.revision === revision ? tick.row : candidates?.get(key)]),
  );
  function keep(next: Ticks): void {
    ticksByList.set(list, next);
    setTicks(next);
  }
  return {
    rows: [...current.values()].filter((row) => row !== undefined),
    dropped: candidates ? [...ticks].flatMap(([key, { row }]) => (current.get(key) ? [] : row)) : [],
    error,
    has: (row) => current.get(keyOfFinding(row)) !== undefined,
    set(rows, selected) {
      const next = new Map(ticks);
      for (const row of rows) {
        if (selected) next.set(keyOfFinding(row), { row, revision });
        else next.delete(keyOfFinding(row));
      }
      keep(next);
    },
    clear: () => keep(new Map()),
  };
}

async function readCandidates(source: Source, list: FindingList): Promise<Map<string, FindingRow>> {
  const candidates = new Map<string, FindingRow>();
  for (const verdict of ['unused', 'quiet']) {
    for (let offset = 0, total = 1; offset < total; offset += ROWS_A_REQUEST) {
      const page = await readView(source, 'findings', { list, verdict, offset, limit: ROWS_A_REQUEST });
      for (const row of page.rows) candidates.set(keyOfFinding(row), row);
      total = page.total;
    }
  }
  return candidates;
}
