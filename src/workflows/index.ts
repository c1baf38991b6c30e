export type { Run } from '../collect/run.ts';
export { withRun } from './open-run.ts';
