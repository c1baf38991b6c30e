#!/usr/bin/env node
import { isMainThread } from 'node:worker_threads';
import { migrateTransactions } from './commands/transactions.ts';
import { start } from './start.ts';

// The entry of the one-file bundle, which takes the command's flags directly, as txn-discovery does.
// The thread that verifies the checksums of a backlog runs this same file.
if (isMainThread)
  await start([migrateTransactions], [...migrateTransactions.name.split(' '), ...process.argv.slice(2)]);
else await import('../collect/transactions/checksum-thread.ts');
