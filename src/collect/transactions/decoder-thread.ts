import { parentPort, Worker, workerData } from 'node:worker_threads';
import { Ledger } from '../../migrate/transactions/ledger.ts';
import { saveLedger } from '../../migrate/transactions/saved-ledger.ts';
import type { SavedLedger } from '../../model/transaction-watch.ts';
import { type FetchedPart, LogReader } from './log-reader.ts';

export const ROLE = 'topicwise log decoder';

/** With fewer, taking a digest in costs the main thread about as much as reading the records. */
const LEAST_RECORDS_PER_ID = 16;

/** What one Fetch reply held. The thread keeps nothing, so a digest that is dropped costs only a second fetch. */
export interface Digest {
  positions: number[];
  ledger: SavedLedger;
  damage: string[];
}

/** The thread runs whichever file holds this module, so it needs no file of its own in a bundle. */
export function startDecoderThread(): Worker {
  return new Worker(new URL(import.meta.url), { workerData: ROLE, resourceLimits: { maxYoungGenerationSizeMb: 4 } });
}

/** Undefined where the ids are too many or too short-lived for a digest to pay. */
export function digestOf(parts: FetchedPart[]): Digest | undefined {
  const reader = new LogReader(new Ledger());
  const positions = parts.map((part) => reader.readFetched(part));
  const histories = reader.ledger.ids.all();
  const pays = histories.length * LEAST_RECORDS_PER_ID <= reader.ledger.stateLog.records;
  if (!pays || histories.some(({ members }) => members)) return undefined;
  return { positions, ledger: saveLedger(reader.ledger), damage: [...reader.damage] };
}

if (workerData === ROLE) {
  parentPort?.on('message', (parts: FetchedPart[]) => parentPort?.postMessage(digestOf(parts)));
  parentPort?.postMessage('ready');
}
