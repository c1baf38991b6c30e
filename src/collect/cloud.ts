export * from '../providers/confluent/cloud.ts';
