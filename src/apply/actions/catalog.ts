import { isDeepStrictEqual } from 'node:util';
import { catalogApi } from '../../collect/catalog.ts';
import type { CatalogEntity, ChangeOf, TagAttributes } from '../../model/change.ts';
import { type CatalogFeature, listDefinitions, readBound } from '../../sources/confluent/catalog.ts';
import { type Binding, bindInBulk, createDefinition, nameOf, unbind } from '../../sources/confluent/writes/catalog.ts';
import type { HttpReader } from '../../sources/http/reader.ts';
import { registryAt, type Target } from '../target.ts';
import {
  type Actions,
  doneIf,
  type Problem,
  problemOf,
  SINGLE_CALLS,
  sendEach,
  sendHalving,
  waitUntil,
} from './action.ts';

const BULK_SIZE = 100;
/** A new definition can take half a minute to be usable. */
const DEFINITION_WAIT_MS = 60_000;

type SetMetadata = ChangeOf<'set-metadata'>;

async function catalogOf(target: Target): Promise<HttpReader> {
  return catalogApi(target.run, await registryAt(target));
}

/** Definitions are shared by everything that is tagged, so they are made once and never taken back. */
async function define(target: Target, type: CatalogEntity['type'], feature: CatalogFeature): Promise<void> {
  const catalog = await catalogOf(target);
  const isDefined = async (): Promise<boolean> =>
    (await listDefinitions(catalog, feature)).includes(nameOf(type, feature));
  if (await isDefined()) return;
  const problem = await createDefinition(catalog, type, feature).catch(problemOf);
  if (!(await waitUntil(target.run, problem ? 0 : DEFINITION_WAIT_MS, isDefined)) && problem) throw problem;
}

async function bind(
  target: Target,
  method: 'POST' | 'PUT',
  feature: CatalogFeature,
  bindings: Binding[],
): Promise<Problem[]> {
  const catalog = await catalogOf(target);
  if (bindings[0] && method === 'POST') await define(target, bindings[0].entity.type, feature);
  return sendHalving(bindings, (batch) => bindInBulk(catalog, method, feature, batch));
}

async function unbindEach(
  target: Target,
  feature: CatalogFeature,
  changes: { entity: CatalogEntity }[],
): Promise<Problem[]> {
  const catalog = await catalogOf(target);
  return sendEach(changes, ({ entity }) => unbind(catalog, entity, feature));
}

/** Undefined where the entity does not carry it. A tag has no attributes. */
async function readOurs(
  target: Target,
  feature: CatalogFeature,
  changes: { entity: CatalogEntity }[],
): Promise<(TagAttributes | undefined)[]> {
  const catalog = await catalogOf(target);
  return Promise.all(
    changes.map(async ({ entity }) => (await readBound(catalog, entity, feature))?.get(nameOf(entity.type, feature))),
  );
}

/** An update merges, so an attribute that is to go is sent blank. */
function bindingOf({ entity, from, to }: SetMetadata): Binding {
  const blanks = Object.keys(from ?? {}).map((name) => [name, '']);
  return { entity, attributes: { ...Object.fromEntries(blanks), ...to } };
}

async function setMetadata(target: Target, changes: SetMetadata[]): Promise<Problem[]> {
  const problems = new Map<SetMetadata, Problem>();
  const ways: [SetMetadata[], (some: SetMetadata[]) => Promise<Problem[]>][] = [
    [
      changes.filter(({ from, to }) => !from && to),
      (some) => bind(target, 'POST', 'businessmetadata', some.map(bindingOf)),
    ],
    [
      changes.filter(({ from, to }) => from && to),
      (some) => bind(target, 'PUT', 'businessmetadata', some.map(bindingOf)),
    ],
    [changes.filter(({ to }) => !to), (some) => unbindEach(target, 'businessmetadata', some)],
  ];
  for (const [some, send] of ways) {
    const answers = await send(some);
    for (const [index, change] of some.entries()) problems.set(change, answers[index]);
  }
  return changes.map((change) => problems.get(change));
}

export const catalogActions: Actions<'add-tag' | 'remove-tag' | 'set-metadata'> = {
  'add-tag': {
    batchSize: BULK_SIZE,
    send: (target, changes) => bind(target, 'POST', 'tags', changes),
    inspect: async (target, changes) =>
      (await readOurs(target, 'tags', changes)).map((tag) => doneIf(tag !== undefined)),
  },
  'remove-tag': {
    batchSize: SINGLE_CALLS,
    send: (target, changes) => unbindEach(target, 'tags', changes),
    inspect: async (target, changes) =>
      (await readOurs(target, 'tags', changes)).map((tag) => doneIf(tag === undefined)),
  },
  'set-metadata': {
    batchSize: BULK_SIZE,
    send: setMetadata,
    async inspect(target, changes) {
      const live = await readOurs(target, 'businessmetadata', changes);
      return changes.map(({ from, to }, index) => {
        if (isDeepStrictEqual(live[index], to)) return 'done';
        return isDeepStrictEqual(live[index], from)
          ? 'pending'
          : { conflict: 'Its notice in the catalog has been changed since.' };
      });
    },
  },
};
