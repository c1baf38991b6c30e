import { build } from 'tsdown';
import { buildStandalone } from './build-standalone.js';

await build({});
await buildStandalone();
