import type { CostItem } from '../model/cost.ts';
import { type Columns, moneyCell } from './csv.ts';

/** A table of topics or principals, with one row for the whole period. */
export const costItemColumns: Columns<CostItem> = {
  cluster_id: (item) => item.clusterId,
  cluster_name: (item) => item.clusterName,
  kind: (item) => item.kind,
  name: (item) => item.name,
  display_name: (item) => item.label,
  team: (item) => item.teams.join(', '),
  attribution_method: (item) => item.methods.join(', '),
  storage_amount: (item) => moneyCell(item.storageAmount),
  amount: (item) => moneyCell(item.amount),
};
