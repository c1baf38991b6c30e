import { PlaceNames } from '../model/place-names.ts';
import { connection } from '../run/run.ts';
import { describedInSettings } from '../settings/cluster-entries.ts';
import { clusterSettings } from '../settings/confluent.ts';

/** The names in the settings, to which discovery adds its own. It asks nothing of any service. */
export const placeNames = connection((run): PlaceNames => {
  const names = new PlaceNames();
  for (const { settings } of describedInSettings(run)) {
    const { id, name, environmentId, environmentName } = settings.read(clusterSettings);
    names.learn(id, name);
    names.learn(environmentId, environmentName);
  }
  return names;
});
