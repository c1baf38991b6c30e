import type { BillLine } from '../../model/bill.ts';
import { SourceError } from '../../model/errors.ts';
import { attempt, demand, type Evidence, valueIfMeasured } from '../../model/evidence.ts';
import type { Ledger } from '../../model/ledger.ts';
import type { Day } from '../../model/time.ts';
import type { Run } from '../../run/run.ts';
import { readBill } from '../../sources/confluent/billing.ts';
import { listServiceAccounts } from '../../sources/confluent/owners.ts';
import type { HttpReader } from '../../sources/http/reader.ts';
import { cloudApi, collectOrganisationId } from '../cloud.ts';
import type { Cluster } from '../cluster.ts';
import { collectResourceUses, type ResourceUses } from './resource-users.ts';

export interface ReadBill {
  organisationId: string | undefined;
  days: Day[];
  lines: BillLine[];
  uses: ResourceUses;
}

export function billingApi(run: Run): Evidence<HttpReader> {
  return cloudApi(run, 'The Billing API');
}

/** Days are replaced whole, so another organisation's bill would wipe out the stored one. It is refused, as is one that may be. */
export function collectBill(run: Run, clusters: Cluster[], days: Day[], ledger: Ledger): Promise<Evidence<ReadBill>> {
  return attempt(async () => {
    const api = demand(billingApi(run));
    const organisationId =
      clusters.find(({ cloud }) => cloud?.organisationId)?.cloud?.organisationId ??
      (ledger.organisationId ? demand : valueIfMeasured)(await collectOrganisationId(run));
    if (ledger.organisationId && organisationId !== ledger.organisationId) {
      throw new SourceError(
        'failed',
        `This workspace holds the bill of organisation ${ledger.organisationId}, and the Cloud key is of ${organisationId}.`,
        'Give each organisation its own workspace with TOPICWISE_HOME.',
      );
    }
    const lines = await readBill(api, days);
    return { organisationId, days, lines, uses: await collectResourceUses(run, clusters, lines) };
  });
}

/** Where the key may not list accounts, they go by their ids. */
export async function collectPrincipalNames(run: Run): Promise<Map<string, string> | undefined> {
  return valueIfMeasured(await attempt(() => listServiceAccounts(demand(cloudApi(run)))));
}
