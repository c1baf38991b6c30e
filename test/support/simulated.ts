import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Roles, Sandbox } from '../../src/sandbox/index.ts';
import { scratchFolder } from './cli.ts';

export function scratchFile(name: string, content: string): string {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** The variables for a settings file that has every cluster, each with its registry and its region's Flink key. */
export function everyClusterEnv(sandbox: Sandbox, top: object = {}, roles?: Roles): Record<string, string> {
  const clusters = sandbox.org.clusters.map((cluster) => {
    const env = sandbox.env(cluster.id, roles);
    const flink = sandbox.credentials(`${cluster.cloud.toLowerCase()}.${cluster.region}`, roles);
    return {
      id: cluster.id,
      api_key: env.CONFLUENT_API_KEY,
      api_secret: env.CONFLUENT_API_SECRET,
      registry: env.CONFLUENT_SCHEMA_REGISTRY_URL && {
        url: env.CONFLUENT_SCHEMA_REGISTRY_URL,
        api_key: env.CONFLUENT_SCHEMA_REGISTRY_API_KEY,
        api_secret: env.CONFLUENT_SCHEMA_REGISTRY_API_SECRET,
      },
      flink: env.CONFLUENT_FLINK_API_KEY && { api_key: flink.key, api_secret: flink.secret },
    };
  });
  return {
    ...sandbox.env(undefined, 'cloud-only'),
    ...without(sandbox.env(undefined, roles), /^(?!CONFLUENT_TABLEFLOW)/),
    CONFIG_FILE: scratchFile('topicwise.yaml', stringify({ ...top, clusters })),
  };
}

export function without(env: Record<string, string>, unwanted: RegExp): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !unwanted.test(name)));
}
