export { discoverTransactions } from './discover.ts';
export { storeObservedTransactions } from './observed.ts';
export { transactionProbes } from './probes.ts';
export { explainCoupling } from './why.ts';
