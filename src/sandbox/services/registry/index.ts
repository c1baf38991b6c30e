import type { Service } from '../../http/service.ts';
import { codedError } from '../coded-error.ts';
import { readRoutes } from './reads.ts';
import { onRegistry } from './registry-call.ts';
import { settingRoutes } from './settings.ts';
import { writeRoutes } from './writes.ts';

export const registry: Service = {
  name: 'registry',
  host: 'registry',
  error: codedError,
  routes: onRegistry({ ...readRoutes, ...writeRoutes, ...settingRoutes }),
};
