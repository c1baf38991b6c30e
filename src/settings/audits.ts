export * from './connectors.ts';
export * from './flink.ts';
export * from './keep.ts';
export * from './schemas.ts';
export * from './tableflow.ts';
