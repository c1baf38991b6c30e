import { isDeepStrictEqual } from 'node:util';
import type { Carried, CatalogEntity, Change, TagAttributes } from '../model/change.ts';
import { CATALOG_NAMES } from '../model/change.ts';
import { inPhase, type Step } from '../model/plan.ts';

export const NOTHING_CARRIED: Carried = { tags: [], metadata: new Map() };

export function hasNotice({ type }: CatalogEntity, { tags }: Carried): boolean {
  return tags.includes(CATALOG_NAMES[type].tag);
}

export function attributesOf(fields: Record<string, string | number | undefined>): TagAttributes {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
  );
}

/** Takes two phases from `phase` on. `attributes` is undefined where the catalog has no business metadata. */
export function stepsToPost(
  entity: CatalogEntity,
  carried: Carried,
  attributes: TagAttributes | undefined,
  phase = 0,
): Step[] {
  return [
    ...inPhase(phase, hasNotice(entity, carried) ? [] : [{ action: 'add-tag', entity }]),
    ...inPhase(phase + 1, attributes ? metadataChanges(entity, carried, attributes) : []),
  ];
}

/** Takes two phases from `phase` on. The tag goes last, because a search finds an entity by it. */
export function stepsToWithdraw(entity: CatalogEntity, carried: Carried, phase = 0): Step[] {
  return [
    ...inPhase(phase, metadataChanges(entity, carried, undefined)),
    ...inPhase(phase + 1, hasNotice(entity, carried) ? [{ action: 'remove-tag', entity }] : []),
  ];
}

function metadataChanges(entity: CatalogEntity, { metadata }: Carried, to: TagAttributes | undefined): Change[] {
  const from = metadata.get(CATALOG_NAMES[entity.type].metadata);
  return isDeepStrictEqual(from, to) ? [] : [{ action: 'set-metadata', entity, from, to }];
}
