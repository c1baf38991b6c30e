import { addTo, sumOf } from '../model/collections.ts';
import type { Reason } from '../model/cost.ts';
import type { Owner } from '../model/ownership.ts';
import type { Shares } from '../model/split.ts';
import { apportion } from './apportion.ts';
import type { DayEvidence, TopicWeights } from './cluster-day.ts';
import { bytesByGroup, sampledShare } from './read-bytes.ts';

/** Some of the bytes that one topic sent. */
interface Part {
  reason: Reason;
  bytes: number;
  /** One of the groups that read them. It stands for all that have the same owner. */
  group?: string;
}

/** By topic, all the bytes that it sent on one day. A topic that sent none is absent. */
export type Readers = Map<string, { position: number; parts: Part[] }>;

/** `ownerOf` gives nobody for a group that no rule claims. */
export function readersOf(
  evidence: DayEvidence,
  { names, bytesOut }: TopicWeights,
  ownerOf: (group: string) => Owner | undefined,
): Readers {
  const [byTopic, share] = [bytesByGroup(evidence), sampledShare(evidence)];
  const readers: Readers = new Map();
  for (const [position, name] of names.entries()) {
    const sent = bytesOut[position] ?? 0;
    if (sent === 0) continue;
    const byOwner = new Map<string | undefined, Part>();
    for (const [group, bytes] of byTopic.get(name) ?? []) {
      const claimed = ownerOf(group);
      const owner = claimed && JSON.stringify(claimed.shares ?? claimed.team);
      const part: Part =
        byOwner.get(owner) ??
        (owner === undefined ? { reason: 'group_unowned', bytes: 0 } : { reason: 'read_by_group', bytes: 0, group });
      byOwner.set(owner, { ...part, bytes: part.bytes + bytes });
    }
    const rest = Math.max(0, sent - sumOf(byOwner.values(), ({ bytes }) => bytes));
    const unsampled = Math.min(rest, Math.round(sent * (1 - share)));
    const parts: Part[] = [
      ...byOwner.values(),
      { reason: 'reads_not_sampled', bytes: unsampled },
      { reason: 'no_group', bytes: rest - unsampled },
    ];
    readers.set(name, { position, parts: parts.filter(({ bytes }) => bytes > 0) });
  }
  return readers;
}

interface Row {
  from: number;
  amount: number;
  usage: number;
  group: string | undefined;
}

/**
 * Divides each topic's row among those who read it, so a topic costs what it did and only the payers change.
 * `weights` are the bytes that the rows were split by. What they hold beyond the bytes sent stays as it was.
 */
export function withReaders(shares: Shares, weights: Float64Array, readers: Readers): Shares[] {
  if (shares.kind !== 'topic') return [shares];
  const rows = new Map<Reason, Row[]>();
  for (const [from, name] of shares.names.entries()) {
    const [amount, usage] = [shares.amounts[from] ?? 0, shares.usage[from] ?? 0];
    const read = readers.get(name);
    if (!read) {
      addTo(rows, shares.reason, { from, amount, usage, group: undefined });
      continue;
    }
    const written = (weights[read.position] ?? 0) - sumOf(read.parts, ({ bytes }) => bytes);
    const parts: Part[] = written > 0 ? [...read.parts, { reason: shares.reason, bytes: written }] : read.parts;
    const amounts = apportion(
      amount,
      Float64Array.from(parts, ({ bytes }) => bytes),
    );
    const usagePerByte = usage / sumOf(parts, ({ bytes }) => bytes);
    for (const [at, { reason, bytes, group }] of parts.entries())
      addTo(rows, reason, { from, amount: amounts[at] ?? 0, usage: bytes * usagePerByte, group });
  }
  return [...rows].map(([reason, alike]) => ({
    kind: 'topic',
    method: reason === 'read_by_group' && shares.method === 'bytes_ratio' ? 'reader_ratio' : shares.method,
    reason,
    names: alike.map(({ from }) => shares.names[from] ?? ''),
    amounts: Float64Array.from(alike, ({ amount }) => amount),
    usage: Float64Array.from(alike, ({ usage }) => usage),
    activity: shares.activity && Float64Array.from(alike, ({ from }) => shares.activity?.[from] ?? 0),
    groups: reason === 'read_by_group' ? alike.map(({ group = '' }) => group) : undefined,
  }));
}
