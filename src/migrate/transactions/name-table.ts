const FIRST_CAPACITY = 256;
const RECENT_SIZE = 1024;
const WORD_BYTES = 8;

interface Entry<T> {
  readonly hash: number;
  readonly bytes: string;
  readonly length: number;
  /** Undefined where doubles would not tell the name from every other. */
  readonly words: Words | undefined;
  readonly value: T;
}

/** A name as doubles, which are the widest numbers that compare without allocation. At its end they overlap. */
interface Words {
  readonly first: number;
  readonly second: number;
  readonly third: number;
  readonly fourth: number;
  readonly rest: Words | undefined;
}

/** A map whose keys are ranges of bytes, so that a name which was seen before is never turned into a string again. */
export class NameTable<T> {
  private slots = emptySlots<T>(FIRST_CAPACITY);
  private size = 0;
  /** Logs repeat their names in bursts. A guess from a few of a name's bytes usually spares hashing them all. */
  private readonly recent = emptySlots<T>(RECENT_SIZE);

  find(view: DataView, start: number, length: number): T | undefined {
    const guess = length < WORD_BYTES ? undefined : this.recent[guessOf(view, start, length)];
    if (guess?.length === length && hasWords(view, start, start + length - WORD_BYTES, guess.words)) return guess.value;
    return this.search(view, start, length);
  }

  /** The name must not be in the table yet. */
  add(view: DataView, start: number, length: number, value: T): T {
    if (++this.size * 2 > this.slots.length) {
      const entries = this.slots;
      this.slots = emptySlots(entries.length * 2);
      for (const entry of entries) if (entry) this.place(entry);
    }
    const bytes = textAt(view, start, length, 'latin1');
    const words = length < WORD_BYTES ? undefined : wordsOf(view, start, start + length - WORD_BYTES);
    this.place({ hash: hashOf(view, start, length), bytes, length, words, value });
    return value;
  }

  private search(view: DataView, start: number, length: number): T | undefined {
    const { slots } = this;
    const hash = hashOf(view, start, length);
    for (let slot = hash & (slots.length - 1); ; slot = (slot + 1) & (slots.length - 1)) {
      const entry = slots[slot];
      if (entry === undefined) return undefined;
      if (entry.hash !== hash || !isNamed(entry, view, start, length)) continue;
      if (entry.words) this.recent[guessOf(view, start, length)] = entry;
      return entry.value;
    }
  }

  private place(entry: Entry<T>): void {
    const mask = this.slots.length - 1;
    let slot = entry.hash & mask;
    while (this.slots[slot] !== undefined) slot = (slot + 1) & mask;
    this.slots[slot] = entry;
  }
}

export function textAt(view: DataView, start: number, length: number, encoding: BufferEncoding = 'utf8'): string {
  return Buffer.from(view.buffer, view.byteOffset + start, length).toString(encoding);
}

function emptySlots<T>(count: number): (Entry<T> | undefined)[] {
  return new Array(count).fill(undefined);
}

function guessOf(view: DataView, start: number, length: number): number {
  const head = view.getInt32(start + (length >> 2), true);
  const middle = view.getInt32(start + (length >> 1), true);
  const tail = view.getInt32(start + length - 4, true);
  return Math.imul(Math.imul(head, 31) ^ Math.imul(middle, 0x01000193) ^ tail ^ (length << 24), 0x2c1b3c6d) >>> 22;
}

/** Four bytes at a step. The last step overlaps the one before it, rather than take the tail byte by byte. */
function hashOf(view: DataView, start: number, length: number): number {
  let hash = length;
  if (length < 4) {
    for (let at = 0; at < length; at++) hash = mix(hash, view.getUint8(start + at));
  } else {
    const last = start + length - 4;
    for (let at = start; at < last; at += 4) hash = mix(hash, view.getInt32(at, true));
    hash = mix(hash, view.getInt32(last, true));
  }
  return mix(hash, 0) >>> 2;
}

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x2c1b3c6d);
  return product ^ (product >>> 15);
}

/** `last` is where the name's last word starts. Equal doubles have equal bytes, but for 0 and NaN. */
function wordsOf(view: DataView, start: number, last: number): Words | undefined {
  const wordAt = (index: number): number => view.getFloat64(Math.min(start + index * WORD_BYTES, last), true);
  const hasRest = start + 3 * WORD_BYTES < last;
  const rest = hasRest ? wordsOf(view, Math.min(start + 4 * WORD_BYTES, last), last) : undefined;
  const words = { first: wordAt(0), second: wordAt(1), third: wordAt(2), fourth: wordAt(3), rest };
  return words.first && words.second && words.third && words.fourth && (rest || !hasRest) ? words : undefined;
}

/** Four at a step, since V8 checks the view anew in each turn of a loop. */
function hasWords(view: DataView, start: number, last: number, words: Words | undefined): boolean {
  for (let at = start, next = words; next !== undefined; at = Math.min(at + 32, last), next = next.rest) {
    if (
      view.getFloat64(at, true) !== next.first ||
      view.getFloat64(Math.min(at + 8, last), true) !== next.second ||
      view.getFloat64(Math.min(at + 16, last), true) !== next.third ||
      view.getFloat64(Math.min(at + 24, last), true) !== next.fourth
    )
      return false;
  }
  return true;
}

function isNamed({ bytes, words }: Entry<unknown>, view: DataView, start: number, length: number): boolean {
  if (bytes.length !== length) return false;
  if (words) return hasWords(view, start, start + length - WORD_BYTES, words);
  for (let at = 0; at < length; at++) if (view.getUint8(start + at) !== bytes.charCodeAt(at)) return false;
  return true;
}
