#!/usr/bin/env node
import { commands } from './commands/index.ts';
import { start } from './start.ts';

await start(commands, process.argv.slice(2));
