import { z } from 'zod';
import type { HttpReader } from '../http/reader.ts';
import { cloudList } from './cloud-list.ts';

export interface CloudEnvironment {
  id: string;
  name: string;
  /** `ESSENTIALS` or `ADVANCED`. */
  governancePackage: string | undefined;
}

export interface CloudCluster {
  id: string;
  name: string;
  environmentId: string;
  organisationId: string | undefined;
  /** `Basic`, `Standard`, `Enterprise`, `Dedicated` or `Freight`. */
  kind: string;
  cku: number | undefined;
  cloud: string | undefined;
  region: string | undefined;
  availability: string | undefined;
  restUrl: string | undefined;
  broker: string | undefined;
}

export interface CloudRegistry {
  id: string;
  url: string | undefined;
  catalogUrl: string | undefined;
  governancePackage: string | undefined;
}

const optionalText = z
  .string()
  .nullish()
  .transform((value) => value || undefined);
const optionalNumber = z
  .number()
  .nullish()
  .transform((value) => value ?? undefined);
const endpoints = { http_endpoint: optionalText, kafka_bootstrap_endpoint: optionalText };

const environmentRow = z.object({
  id: z.string(),
  display_name: optionalText,
  stream_governance_config: z.object({ package: optionalText }).nullish(),
});

const clusterRow = z.object({
  id: z.string(),
  metadata: z.object({ resource_name: optionalText }).nullish(),
  spec: z.object({
    display_name: optionalText,
    cloud: optionalText,
    region: optionalText,
    availability: optionalText,
    config: z.object({ kind: z.string(), cku: optionalNumber }),
    endpoints: z.record(z.string(), z.object(endpoints)).nullish(),
    ...endpoints,
  }),
  status: z.object({ cku: optionalNumber }).nullish(),
});

const registryRow = z.object({
  id: z.string(),
  spec: z.object({
    package: optionalText,
    http_endpoint: optionalText,
    private_http_endpoint: optionalText,
    catalog_http_endpoint: optionalText,
  }),
});

export async function listOrganisationIds(api: HttpReader): Promise<string[]> {
  const rows = await cloudList(api, '/org/v2/organizations', z.object({ id: z.string() }));
  return rows.map(({ id }) => id);
}

export async function listEnvironments(api: HttpReader): Promise<CloudEnvironment[]> {
  const rows = await cloudList(api, '/org/v2/environments', environmentRow);
  return rows.map((row) => ({
    id: row.id,
    name: row.display_name ?? row.id,
    governancePackage: row.stream_governance_config?.package,
  }));
}

export async function listClusters(api: HttpReader, environmentId: string): Promise<CloudCluster[]> {
  const rows = await cloudList(api, '/cmk/v2/clusters', clusterRow, { query: { environment: environmentId } });
  return rows.map(({ id, metadata, spec, status }) => {
    const [accessPoint] = Object.values(spec.endpoints ?? {});
    return {
      id,
      name: spec.display_name ?? id,
      environmentId,
      organisationId: /organization=([^/]+)/.exec(metadata?.resource_name ?? '')?.[1],
      kind: spec.config.kind,
      cku: status?.cku ?? spec.config.cku,
      cloud: spec.cloud,
      region: spec.region,
      availability: spec.availability,
      restUrl: spec.http_endpoint ?? accessPoint?.http_endpoint,
      broker: (spec.kafka_bootstrap_endpoint ?? accessPoint?.kafka_bootstrap_endpoint)?.replace(/^\w+:\/\//, ''),
    };
  });
}

export async function listRegistries(api: HttpReader, environmentId: string): Promise<CloudRegistry[]> {
  const rows = await cloudList(api, '/srcm/v3/clusters', registryRow, { query: { environment: environmentId } });
  return rows.map(({ id, spec }) => ({
    id,
    url: spec.http_endpoint ?? spec.private_http_endpoint,
    catalogUrl: spec.catalog_http_endpoint,
    governancePackage: spec.package,
  }));
}
