const FIRST_CAPACITY = 256;
/** A slot is four integers: the hash, the name's place and length in the arena, and the value's index plus one. */
const SLOT_SIZE = 4;

/** A map whose keys are ranges of bytes, so that a name which was seen before is never turned into a string again. */
export class NameTable<T> {
  private slots = new Int32Array(FIRST_CAPACITY * SLOT_SIZE);
  private arena = new DataView(new ArrayBuffer(FIRST_CAPACITY * 32));
  private arenaUsed = 0;
  private readonly values: T[] = [];

  find(view: DataView, start: number, length: number): T | undefined {
    const { slots } = this;
    const hash = hashOf(view, start, length);
    const mask = slots.length - SLOT_SIZE;
    for (let slot = hash & mask; slots[slot + 3] !== 0; slot = (slot + SLOT_SIZE) & mask) {
      const isCandidate = slots[slot] === hash && slots[slot + 2] === length;
      if (isCandidate && isSame(view, start, this.arena, slots[slot + 1] as number, length)) {
        return this.values[(slots[slot + 3] as number) - 1];
      }
    }
    return undefined;
  }

  /** The name must not be in the table yet. */
  add(view: DataView, start: number, length: number, value: T): T {
    if (this.values.length * 2 * SLOT_SIZE >= this.slots.length) this.growSlots();
    if (this.arenaUsed + length > this.arena.byteLength) this.growArena(length);
    for (let at = 0; at < length; at++) this.arena.setUint8(this.arenaUsed + at, view.getUint8(start + at));
    this.place([hashOf(view, start, length), this.arenaUsed, length, this.values.push(value)]);
    this.arenaUsed += length;
    return value;
  }

  private place(entry: ArrayLike<number>): void {
    const mask = this.slots.length - SLOT_SIZE;
    let slot = (entry[0] as number) & mask;
    while (this.slots[slot + 3] !== 0) slot = (slot + SLOT_SIZE) & mask;
    this.slots.set(entry, slot);
  }

  private growSlots(): void {
    const old = this.slots;
    this.slots = new Int32Array(old.length * 2);
    for (let slot = 0; slot < old.length; slot += SLOT_SIZE) {
      if (old[slot + 3] !== 0) this.place(old.subarray(slot, slot + SLOT_SIZE));
    }
  }

  private growArena(wanted: number): void {
    const bytes = new Uint8Array(2 * (this.arenaUsed + wanted));
    bytes.set(new Uint8Array(this.arena.buffer, 0, this.arenaUsed));
    this.arena = new DataView(bytes.buffer);
  }
}

export function textAt(view: DataView, start: number, length: number): string {
  return Buffer.from(view.buffer, view.byteOffset + start, length).toString();
}

/** Four bytes at a step. The last step overlaps the one before it, rather than take the tail byte by byte. */
function hashOf(view: DataView, start: number, length: number): number {
  let hash = length;
  if (length < 4) {
    for (let at = 0; at < length; at++) hash = mix(hash, view.getUint8(start + at));
    return hash;
  }
  const last = start + length - 4;
  for (let at = start; at < last; at += 4) hash = mix(hash, view.getInt32(at, true));
  return mix(mix(hash, view.getInt32(last, true)), 0);
}

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x2c1b3c6d);
  return product ^ (product >>> 15);
}

function isSame(a: DataView, aStart: number, b: DataView, bStart: number, length: number): boolean {
  let at = 0;
  for (; at + 4 <= length; at += 4) if (a.getInt32(aStart + at, true) !== b.getInt32(bStart + at, true)) return false;
  for (; at < length; at++) if (a.getUint8(aStart + at) !== b.getUint8(bStart + at)) return false;
  return true;
}
