import { referrersOf } from '../audit/schemas/cases.ts';
import { addTo, groupBy } from '../model/collections.ts';
import { type SchemaVersion, versionName } from '../model/schema.ts';

/** By `subject:version`, the versions among these that refer to it. */
export function referrersAmong(versions: readonly SchemaVersion[]): Map<string, SchemaVersion[]> {
  const oldestFirst = versions.toSorted((a, b) => a.version - b.version);
  return referrersOf(groupBy(oldestFirst, ({ subject }) => subject));
}

/** Layers in which every version comes after all that refer to it. Versions that refer in a circle come last. */
export function referrersFirst<V extends SchemaVersion>(versions: readonly V[]): V[][] {
  const referrers = referrersAmong(versions);
  const waitingFor = new Map(versions.map((version) => [version, referrers.get(versionName(version))?.length ?? 0]));
  const referredTo = new Map<SchemaVersion, V[]>();
  for (const version of versions) {
    for (const referrer of referrers.get(versionName(version)) ?? []) addTo(referredTo, referrer, version);
  }

  const layers: V[][] = [];
  let layer = versions.filter((version) => waitingFor.get(version) === 0);
  while (layer.length > 0) {
    layers.push(layer);
    const next: V[] = [];
    for (const version of layer.flatMap((referrer) => referredTo.get(referrer) ?? [])) {
      const left = (waitingFor.get(version) ?? 0) - 1;
      waitingFor.set(version, left);
      if (left === 0) next.push(version);
    }
    layer = next;
  }
  const circular = versions.filter((version) => waitingFor.get(version) !== 0);
  return circular.length > 0 ? [...layers, circular] : layers;
}
