import type { Service } from '../http/service.ts';
import { billing } from './billing/index.ts';
import { discovery } from './discovery.ts';
import { kafkaRest } from './kafka-rest/index.ts';
import { metricsService } from './metrics/index.ts';
import { roleBindings } from './role-bindings.ts';

export function allServices(metricsRetentionDays: number): Service[] {
  return [discovery, roleBindings, billing, metricsService(metricsRetentionDays), kafkaRest];
}
