import type { Target } from '../../apply/target.ts';
import { collectRegistryId } from '../../collect/catalog.ts';
import { namedClusters } from '../../collect/clusters.ts';
import { placeNames } from '../../collect/place-names.ts';
import { chosenRegistries, type Registry } from '../../collect/schemas/registries.ts';
import { unique } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { valueIfMeasured } from '../../model/evidence.ts';
import { SCHEMA_LIST } from '../../report/lists/formats.ts';
import type { List } from '../../report/lists/read-list.ts';
import type { Run } from '../../run/run.ts';
import { schemaChoiceSettings } from '../../settings/changes.ts';
import { generalSettings } from '../../settings/general.ts';
import { placesNamedIn, select } from './selection.ts';

export interface RegistryTarget extends Target {
  registry: Registry;
  /** What a list or the journal may call it, which depends on the keys that were set at the time. Best first. */
  ids: string[];
}

export async function registryTargets(run: Run): Promise<RegistryTarget[]> {
  const registries = await chosenRegistries(run, run.settings.read(generalSettings).clusters);
  return Promise.all(registries.map((registry) => targetOf(run, registry)));
}

async function targetOf(run: Run, registry: Registry): Promise<RegistryTarget> {
  const id = valueIfMeasured(await collectRegistryId(run, registry, 'sr_subject_version')) ?? registry.id;
  const ids = unique([id, registry.id, ...registry.otherIds]);
  return { run, registry, ids, place: { kind: 'registry', id, name: placeNames(run).of(id) } };
}

/** The schema versions that the user named, and the one registry that they are in. */
export async function selectSchemas(run: Run): Promise<{ target: RegistryTarget; list: List }> {
  const flag = schemaChoiceSettings.fields.names;
  const named = placesNamedIn(select(run, flag, SCHEMA_LIST));
  const all = await registryTargets(run);
  const [target, ...others] = all.length === 1 ? all : await meantAmong(run, all, named);
  if (!target || others.length > 0) {
    throw new UsageError(
      `This command works on one registry, and there are several: ${all.map(({ place }) => place.id).join(', ')}.`,
      'Name one of its clusters with --cluster.',
    );
  }
  return { target, list: select(run, flag, SCHEMA_LIST, target.ids) };
}

/** The one registry that the list is about, or else that of the cluster that the variables name. */
async function meantAmong(run: Run, all: RegistryTarget[], namedInList: string[]): Promise<RegistryTarget[]> {
  const listed = all.filter(({ ids }) => namedInList.some((id) => ids.includes(id)));
  if (listed.length === 1) return listed;
  const clusterIds = (await namedClusters(run)).map(({ id }) => id);
  return all.filter(({ registry }) => registry.clusters.some(({ id }) => clusterIds.includes(id)));
}
