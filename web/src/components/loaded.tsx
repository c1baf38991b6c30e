import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ViewError } from '../data/source.ts';
import { Empty } from './empty.tsx';
import { Prose } from './layout.tsx';

interface LoadedProps<T> {
  query: UseQueryResult<T>;
  wholePage?: boolean;
  children(data: T): ReactNode;
}

/** Shows an answer, or why there is none. When a refresh fails, the last good answer stays. */
export function Loaded<T>({ query, wholePage, children }: LoadedProps<T>): ReactNode {
  const { data, error, isPlaceholderData } = query;
  if (data !== undefined) {
    return (
      <div className="contents" aria-busy={isPlaceholderData}>
        {children(data)}
      </div>
    );
  }
  if (error) return <Failure error={error} wholePage={wholePage} />;
  return (
    <p className="muted loading" aria-busy="true">
      Loading…
    </p>
  );
}

export function Failure({ error, wholePage }: { error: Error; wholePage?: boolean }): ReactNode {
  const known = error instanceof ViewError ? error : undefined;
  return (
    <Empty wholePage={wholePage} title={known?.title ?? 'Something went wrong'}>
      {error.message} <Prose text={known?.nextStep ?? 'Reload the page.'} />
    </Empty>
  );
}
