#!/usr/bin/env node
// `env -S node --` would keep Node from answering a missing --env-file itself, but Alpine's env has no -S.
import { commands } from './commands/index.ts';
import { start } from './start.ts';

await start(commands, process.argv.slice(2));
