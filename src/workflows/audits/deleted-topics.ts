import type { Registry } from '../../collect/schemas/registries.ts';
import { UNNAMED_CLUSTER } from '../../collect/schemas/snapshot.ts';
import type { Approval } from '../../model/approval.ts';
import { groupBy, unique } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { TOPIC_LIST } from '../../report/lists/formats.ts';
import { readList } from '../../report/lists/read-list.ts';
import type { Run } from '../../run/run.ts';
import { clusterSettings } from '../../settings/confluent.ts';
import { generalSettings } from '../../settings/general.ts';
import { schemaEvidenceSettings } from '../../settings/schemas.ts';
import { someOf } from '../../text/format.ts';

/** The topics of `--deleted-topics-file`, by cluster id. A row vouches for its own cluster and no other. */
export function readDeletedTopics(run: Run, registries: Registry[]): Map<string, Set<string>> {
  const paths = run.settings.read(schemaEvidenceSettings).deletedTopicsFiles;
  if (!paths) return new Map();
  const { chosen } = readList(paths, TOPIC_LIST);
  const known = registries.flatMap(({ clusters }) => clusters.map(({ id }) => id));
  const named = unique(chosen.flatMap(({ clusterId }) => clusterId ?? []));
  if (known.length > 0 ? named.length > 0 && !named.some((id) => known.includes(id)) : named.length > 1) {
    throw new UsageError(
      `The list of deleted topics is about ${someOf(named)}, and the registry's clusters are ${someOf(known) || 'not configured'}.`,
      'Configure those clusters, or give a list that was made for this one.',
    );
  }
  const strangers = known.length === 0 ? [] : named.filter((id) => !known.includes(id));
  if (strangers.length > 0)
    run.log.warn(`Left out the deleted topics of ${someOf(strangers)}, not known to use the registry.`);
  const clusterOf = ({ clusterId }: Approval): string =>
    known.length === 0 ? UNNAMED_CLUSTER : (clusterId ?? impliedClusterId(run, registries));
  return new Map([...groupBy(chosen, clusterOf)].map(([id, rows]) => [id, new Set(rows.map(({ name }) => name))]));
}

function impliedClusterId(run: Run, registries: Registry[]): string {
  const all = registries.flatMap(({ clusters }) => clusters);
  const wanted = run.settings.read(generalSettings).clusters ?? [run.settings.read(clusterSettings).id];
  const [only, ...more] =
    all.length === 1 ? all : all.filter(({ id, name }) => wanted.includes(id) || wanted.includes(name));
  if (only && more.length === 0) return only.id;
  throw new UsageError(
    'The list of deleted topics does not say which cluster it is about.',
    'Name the cluster with --cluster, or add a cluster_id column.',
  );
}
