import type { SchemaVersion } from '../../model/schema.ts';

/** No API gives these, so SCHEMA_QUOTA can replace them. */
const FREE_SCHEMAS = new Map([
  ['ESSENTIALS', 100],
  ['ADVANCED', 20_000],
]);

export interface QuotaEstimate {
  governancePackage: string | undefined;
  freeSchemas: number;
  liveVersions: number;
  /** They count too, until they are deleted permanently. */
  softDeletedVersions: number;
  candidates: number;
  /** The versions beyond the free ones, now and once the candidates are deleted permanently. */
  billedNow: number;
  billedAfter: number;
}

/** Undefined where neither the allowance nor a known package is given. */
export function estimateQuota(
  versions: SchemaVersion[],
  candidates: number,
  plan: { governancePackage: string | undefined; freeSchemas: number | undefined },
): QuotaEstimate | undefined {
  const freeSchemas = plan.freeSchemas ?? FREE_SCHEMAS.get(plan.governancePackage?.toUpperCase() ?? '');
  if (freeSchemas === undefined) return undefined;
  const liveVersions = versions.filter(({ softDeleted }) => !softDeleted).length;
  return {
    governancePackage: plan.governancePackage,
    freeSchemas,
    liveVersions,
    softDeletedVersions: versions.length - liveVersions,
    candidates,
    billedNow: Math.max(0, versions.length - freeSchemas),
    billedAfter: Math.max(0, versions.length - candidates - freeSchemas),
  };
}
