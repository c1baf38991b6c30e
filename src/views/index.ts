export { readView } from './catalog.ts';
export { writeReport } from './report.ts';
export type { ViewName, ViewParameters, ViewResults } from './shapes.ts';
