/** A reply earns one more second for each of these that arrives, so a large one finishes and a trickle does not. */
const BYTES_PER_EXTRA_SECOND = 256 * 1024;

export function extraMsFor(bytes: number): number {
  return (bytes / BYTES_PER_EXTRA_SECOND) * 1000;
}

/** Aborts when time is up or the run is stopped. */
export class Deadline {
  readonly #controller = new AbortController();
  readonly #stop: AbortSignal;
  readonly #abort = (): void => this.#controller.abort();
  #timer: NodeJS.Timeout;
  #endsAt: number;

  constructor(allowedMs: number, stop: AbortSignal) {
    stop.throwIfAborted();
    this.#stop = stop;
    this.#endsAt = Date.now() + allowedMs;
    this.#timer = setTimeout(() => this.#expire(), allowedMs);
    stop.addEventListener('abort', this.#abort);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  async *extendedBy(body: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    for await (const chunk of body) {
      this.#endsAt += extraMsFor(chunk.length);
      yield chunk;
    }
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.#stop.removeEventListener('abort', this.#abort);
  }

  #expire(): void {
    const leftMs = this.#endsAt - Date.now();
    if (leftMs > 1) this.#timer = setTimeout(() => this.#expire(), leftMs);
    else this.#abort();
  }
}
