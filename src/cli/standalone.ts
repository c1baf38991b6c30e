#!/usr/bin/env node
import { migrateTransactions } from './commands/transactions.ts';
import { start } from './start.ts';

// The entry of the one-file bundle, which takes the command's flags directly, as txn-discovery does.
await start([migrateTransactions], [...migrateTransactions.name.split(' '), ...process.argv.slice(2)]);
