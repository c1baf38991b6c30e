export { type AssessmentResult, assessCluster, assessMigration } from './assess.ts';
export { planClusterWaves, planMigration, type WavesResult } from './waves.ts';
