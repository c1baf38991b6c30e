export { costItemColumns } from '../../report/cost-csv.ts';
export { type CostBook, openCostBook, type TopicRef } from './book.ts';
export { priceFindings } from './price.ts';
export { costProbes } from './probes.ts';
export {
  type Breakdown,
  type CostExport,
  type CostReport,
  explainCost,
  exportCost,
  showCost,
  showMovers,
} from './read.ts';
export { refreshCost } from './refresh.ts';
export { type CostSync, syncCost } from './sync.ts';
