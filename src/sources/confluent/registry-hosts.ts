import type { CloudCluster, CloudRegistry } from './discovery.ts';

function isSameAddress(a: string | undefined, b: string): boolean {
  const plain = (url: string): string => url.replace(/(:443)?\/*$/, '');
  return a !== undefined && plain(a) === plain(b);
}

export function isServedAt(registry: CloudRegistry, url: string): boolean {
  return [registry, ...registry.privateUrls].some((host) => isSameAddress(host.url, url));
}

/** Whoever reaches a private cluster is on its network, from which the public address may be closed. */
export function registryUrlFor(registry: CloudRegistry, cluster: CloudCluster): string | undefined {
  const inRegion = (wanted: string | undefined): string | undefined =>
    registry.privateUrls.find(({ region }) => region === wanted)?.url;
  return (cluster.isPrivate && (inRegion(cluster.region) ?? inRegion(undefined))) || registry.url;
}

/** The catalog's own address goes with the registry's main one. A proxy or a regional host serves both. */
export function catalogUrlFor(registry: CloudRegistry | undefined, registryUrl: string): string {
  return (isSameAddress(registry?.url, registryUrl) && registry?.catalogUrl) || registryUrl;
}
