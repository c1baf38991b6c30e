export const SERIES_COUNT = 6;
export const OTHER_COLOUR = 'var(--series-other)';

export function seriesColour(index: number): string {
  return `var(--series-${index % SERIES_COUNT})`;
}
