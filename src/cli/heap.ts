import { setFlagsFromString } from 'node:v8';

/** Once a flag has changed, Node compiles its own modules afresh. By this time they are loaded. */
const START_UP_MS = 2000;

/**
 * How far the heap may grow beyond what is live before V8 collects it. Left alone on a machine with memory to spare,
 * V8 allows fourfold, which makes a large scan's peak a quarter higher.
 */
export function setHeapGrowth(percent: number): void {
  setTimeout(() => setFlagsFromString(`--heap-growing-percent=${percent}`), START_UP_MS).unref();
}
