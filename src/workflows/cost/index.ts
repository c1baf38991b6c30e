export { costItemColumns } from '../../report/cost-csv.ts';
export type { CostBook, TopicRef } from './book.ts';
export { type ClosingReport, closeMonth, closingHistory, reopenMonth } from './close.ts';
export { type CostExport, exportCost } from './export.ts';
export { openCostBook } from './open-book.ts';
export { priceFindings } from './price.ts';
export { costProbes } from './probes.ts';
export {
  type Breakdown,
  type CostReport,
  explainCost,
  explainResource,
  showCost,
  showMovers,
} from './read.ts';
export { type CostSync, syncCost } from './sync.ts';
