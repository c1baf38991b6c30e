import { FamilyMembers, IdHistory } from './id-history.ts';
import { NumberedId, numberedPartsOf } from './id-shapes.ts';
import { NameTable, textAt } from './name-table.ts';

/** Ids fold into a family only when there are too many for a list of instances, tenants or connector tasks. */
const FOLD_AT = { ids: 256, idsPerSubtask: 16, reusedShare: 0.1 };

/** A family's older producer ids are forgotten. Its newest still tie it to what the brokers remember. */
const PRODUCER_IDS_KEPT = 1024;

interface Siblings {
  histories: IdHistory[];
  subtasks: Set<number>;
  checkAt: number;
}

/** The history of every transactional id. Flink's id for each checkpoint and subtask is folded into one family. */
export class IdRegister {
  /** The last id that was not known before. */
  newestId: string | undefined;
  private readonly singles = new Map<string, IdHistory>();
  private readonly families = new Map<string, IdHistory>();
  private readonly siblingsByPrefix = new Map<string, Siblings>();
  private readonly singlesByBytes = new NameTable<IdHistory>();
  private readonly familiesByBytes = new NameTable<IdHistory>();
  private readonly numbered = new NumberedId();

  all(): IdHistory[] {
    return [...this.singles.values(), ...this.families.values()];
  }

  /** Allocates only for an id that is new, and in no family. */
  historyAt(view: DataView, start: number, length: number): IdHistory {
    const known = this.singlesByBytes.find(view, start, length);
    return known ? (known.foldedInto ?? known) : this.familyOrNewAt(view, start, length);
  }

  private familyOrNewAt(view: DataView, start: number, length: number): IdHistory {
    const { numbered } = this;
    const isNumbered = numbered.read(view, start, length);
    const family = isNumbered ? this.familiesByBytes.find(view, start, numbered.prefixLength) : undefined;
    if (family) {
      family.members?.add(numbered.subtask, numbered.counter);
      return family;
    }
    const history = this.historyOf(textAt(view, start, length));
    if (history.members) return this.familiesByBytes.add(view, start, numbered.prefixLength, history);
    return this.singlesByBytes.add(view, start, length, history);
  }

  historyOf(transactionalId: string): IdHistory {
    const known = this.singles.get(transactionalId);
    if (known) return known;
    this.newestId = transactionalId;
    const parts = numberedPartsOf(transactionalId);
    const family = parts && (this.families.get(parts.prefix) ?? this.foldIfDue(parts.prefix));
    if (!family) return this.adopt(new IdHistory(transactionalId));
    family.members?.add(parts.subtask, parts.counter);
    return family;
  }

  adopt(history: IdHistory): IdHistory {
    (history.members ? this.families : this.singles).set(history.id, history);
    const parts = history.members ? undefined : numberedPartsOf(history.id);
    if (parts) {
      const siblings = this.siblingsByPrefix.get(parts.prefix) ?? {
        histories: [],
        subtasks: new Set(),
        checkAt: FOLD_AT.ids,
      };
      siblings.histories.push(history);
      siblings.subtasks.add(parts.subtask);
      this.siblingsByPrefix.set(parts.prefix, siblings);
    }
    return history;
  }

  private foldIfDue(prefix: string): IdHistory | undefined {
    const siblings = this.siblingsByPrefix.get(prefix);
    if (!siblings) return undefined;
    const { histories, subtasks, checkAt } = siblings;
    if (histories.length < Math.max(checkAt, subtasks.size * FOLD_AT.idsPerSubtask)) return undefined;
    siblings.checkAt = histories.length * 2;
    if (histories.filter(({ isReused }) => isReused).length > histories.length * FOLD_AT.reusedShare) return undefined;

    const family = new IdHistory(prefix);
    family.members = new FamilyMembers();
    for (const history of histories) {
      const parts = numberedPartsOf(history.id);
      if (parts) family.members.add(parts.subtask, parts.counter);
      family.absorb(history);
      history.foldedInto = family;
      this.singles.delete(history.id);
    }
    this.siblingsByPrefix.delete(prefix);
    return this.adopt(family);
  }
}

export function addProducerId(history: IdHistory, producerId: number): void {
  if (producerId < 0) return;
  const { producerIds } = history;
  producerIds.add(producerId);
  // Each producer id of a family that commits offsets may be the only tie to a consumer group.
  if (producerIds.size < 2 * PRODUCER_IDS_KEPT || !history.members || history.commitsOffsets) return;
  const newest = Float64Array.from(producerIds).sort().subarray(-PRODUCER_IDS_KEPT);
  producerIds.clear();
  for (const kept of newest) producerIds.add(kept);
}
