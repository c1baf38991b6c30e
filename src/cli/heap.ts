import { setFlagsFromString } from 'node:v8';

/** Once a flag has changed, Node compiles its own modules afresh. By this time they are loaded. */
const START_UP_MS = 2000;

/**
 * For a long command that makes much garbage and keeps little. V8 would collect its whole heap
 * after every few megabytes, so this lets the heap grow to three times what is live.
 */
export function collectGarbageLessOften(): void {
  setTimeout(() => setFlagsFromString('--heap-growing-percent=200'), START_UP_MS).unref();
}
