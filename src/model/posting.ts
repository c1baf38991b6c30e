import type { Carried, CatalogEntity } from './change.ts';

/** A topic in the catalog. */
export interface Posting {
  entity: CatalogEntity;
  carried: Carried;
  hasMetadata: boolean;
}
