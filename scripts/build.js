import { build } from 'tsdown';

await build({});
