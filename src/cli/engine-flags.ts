import { setFlagsFromString } from 'node:v8';

// These flags hold for the whole process, so the program sets them and the library does not.

/** Once a flag has changed, Node compiles its own modules afresh. By this time they are loaded. */
const START_UP_MS = 2000;

/**
 * How far the heap may grow beyond what is live before V8 collects it. Left alone on a machine with memory to spare,
 * V8 allows fourfold, which makes a large scan's peak a quarter higher.
 */
export function setHeapGrowth(percent: number): void {
  setTimeout(() => setFlagsFromString(`--heap-growing-percent=${percent}`), START_UP_MS).unref();
}

/**
 * Node 20 optimises a function after so little use that a short run spends a third of its CPU on compiling code that is
 * nearly done. That outweighs compiling its own modules afresh. Later versions lack this flag.
 */
export function optimiseOnlyHotCode(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=600000');
}

/** A record of the transaction log passes through some thirty small functions, and V8 stops inlining after about ten. */
export function inlineMore(): void {
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=4600');
}
