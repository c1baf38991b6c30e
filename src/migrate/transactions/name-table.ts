const FIRST_CAPACITY = 256;
const RECENT_SIZE = 1024;
const WORD_BYTES = 8;

interface Entry<T> {
  readonly hash: number;
  readonly bytes: string;
  /** The name as doubles, the last one overlapping. Empty where that would not tell it from every other name. */
  readonly words: number[];
  readonly value: T;
}

/** A map whose keys are ranges of bytes, so that a name which was seen before is never turned into a string again. */
export class NameTable<T> {
  private slots = emptySlots<T>(FIRST_CAPACITY);
  private size = 0;
  /** Logs repeat their names in bursts. A guess from a few of a name's bytes usually spares hashing them all. */
  private readonly recent = emptySlots<T>(RECENT_SIZE);

  find(view: DataView, start: number, length: number): T | undefined {
    if (length < WORD_BYTES) return this.search(view, start, length)?.value;
    const place = guessOf(view, start, length);
    const guess = this.recent[place];
    if (guess !== undefined && guess.bytes.length === length && hasWords(view, start, length, guess.words))
      return guess.value;
    const entry = this.search(view, start, length);
    if (entry !== undefined && entry.words.length > 0) this.recent[place] = entry;
    return entry?.value;
  }

  /** The name must not be in the table yet. */
  add(view: DataView, start: number, length: number, value: T): T {
    if (++this.size * 2 > this.slots.length) {
      const entries = this.slots;
      this.slots = emptySlots(entries.length * 2);
      for (const entry of entries) if (entry) this.place(entry);
    }
    const bytes = textAt(view, start, length, 'latin1');
    this.place({ hash: hashOf(view, start, length), bytes, words: wordsOf(view, start, length), value });
    return value;
  }

  private search(view: DataView, start: number, length: number): Entry<T> | undefined {
    const { slots } = this;
    const hash = hashOf(view, start, length);
    for (let slot = hash & (slots.length - 1); ; slot = (slot + 1) & (slots.length - 1)) {
      const entry = slots[slot];
      if (entry === undefined || (entry.hash === hash && isNamed(entry, view, start, length))) return entry;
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

/** Doubles are the widest numbers that compare without allocation. Equal ones have equal bytes, but for 0 and NaN. */
function wordsOf(view: DataView, start: number, length: number): number[] {
  const count = length < WORD_BYTES ? 0 : Math.ceil(length / WORD_BYTES);
  const words: number[] = [];
  for (let index = 0; index < count; index++) {
    words.push(view.getFloat64(start + Math.min(index * WORD_BYTES, length - WORD_BYTES), true));
  }
  return words.every(Boolean) ? words.slice() : [];
}

function hasWords(view: DataView, start: number, length: number, words: number[]): boolean {
  const last = words.length - 1;
  for (let index = 0; index < last; index++) {
    if (view.getFloat64(start + index * WORD_BYTES, true) !== words[index]) return false;
  }
  return view.getFloat64(start + length - WORD_BYTES, true) === words[last];
}

function isNamed({ bytes, words }: Entry<unknown>, view: DataView, start: number, length: number): boolean {
  if (bytes.length !== length) return false;
  if (words.length > 0) return hasWords(view, start, length, words);
  for (let at = 0; at < length; at++) if (view.getUint8(start + at) !== bytes.charCodeAt(at)) return false;
  return true;
}
