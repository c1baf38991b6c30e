import type { Topic } from './topic.ts';

/** Where a group stands on every partition of one topic. With no field set, it keeps up with the end. */
export interface Position {
  /** Records behind the end, on each partition. */
  lag?: number;
  /** It committed last at this time, and has fallen behind by whatever was written since. */
  stoppedAt?: number;
  /** It stands at exactly this offset. */
  offset?: number;
}

export interface GroupSpec {
  members?: number;
  /** By default `STABLE` with members and `EMPTY` without. */
  state?: string;
  /** Share and Streams groups have lists of their own. */
  type?: 'CLASSIC' | 'CONSUMER' | 'SHARE' | 'STREAMS';
  /** The topics on which it has committed offsets. */
  reads?: string[] | Record<string, Position>;
}

export interface Group {
  id: string;
  members: number;
  state: string | undefined;
  type: NonNullable<GroupSpec['type']>;
  positions: Map<string, Position>;
}

export function newGroup(id: string, { members = 0, state, type = 'CLASSIC', reads = [] }: GroupSpec): Group {
  const positions = Array.isArray(reads)
    ? reads.map((topic): [string, Position] => [topic, {}])
    : Object.entries(reads);
  return { id, members, state, type, positions: new Map(positions) };
}

export function stateOf(group: Group): string {
  return group.state ?? (group.members > 0 ? 'STABLE' : 'EMPTY');
}

export function offsetsAt(topic: Topic, position: Position, time: number): { committed: number; end: number } {
  const { lag = 0, stoppedAt = time, offset } = position;
  const committed = offset ?? Math.max(0, topic.endOffsetAt(Math.min(stoppedAt, time)) - lag);
  return { committed, end: topic.endOffsetAt(time) };
}
