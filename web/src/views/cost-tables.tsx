import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Movers } from '../../../src/model/cost.ts';
import { formatMoney, type Money, toCents } from '../../../src/model/money.ts';
import type { CostParameters } from '../../../src/views/shapes.ts';
import { keyOfReceiver, methodColumn, ReceiverName } from '../components/cost.tsx';
import { SearchField } from '../components/fields.tsx';
import { Icon } from '../components/icon.tsx';
import { Section } from '../components/layout.tsx';
import { Failure, Loaded } from '../components/loaded.tsx';
import { Pager, Table } from '../components/table.tsx';
import { downloadCsv } from '../data/download.ts';
import { listingOf, readView, useSource, useView } from '../data/use-view.ts';
import { formatMoneyChange, formatPeriod, formatShare } from '../format.ts';
import { useRoute } from '../route.ts';

export function MoversSection({ movers, filter }: { movers: Movers; filter: CostParameters }): ReactNode {
  const { period, previousPeriod, billedDays, previousBilledDays } = movers;
  const scaled = billedDays === previousBilledDays ? '' : ', scaled to as many billed days';
  return (
    <Section
      title="What moved"
      note={
        previousPeriod
          ? `${formatPeriod(period)} against ${formatPeriod(previousPeriod)}${scaled}. Fixed cost that changed hands only moved, and the rest is new spend.`
          : 'Nothing before this period is billed.'
      }
    >
      {movers.movers.length > 0 && (
        <Table
          label="Movers"
          rows={movers.movers}
          keyOf={keyOfReceiver}
          columns={[
            {
              title: 'Item',
              cell: (mover) => (
                <>
                  <ReceiverName receiver={mover} period={filter} /> <bdi className="place">{mover.clusterName}</bdi>
                </>
              ),
            },
            { title: 'Now', numeric: true, cell: (mover) => formatMoney(mover.amount) },
            {
              title: 'Change',
              numeric: true,
              cell: ({ change, moved }) => (
                <>
                  <span className={change > 0 ? 'caution' : 'good'}>{formatMoneyChange(change)}</span>
                  {toCents(moved) !== 0 && <span className="note">{formatMoneyChange(moved)} only moved</span>}
                </>
              ),
            },
          ]}
        />
      )}
    </Section>
  );
}

export function CostItems({ filter, total }: { filter: CostParameters; total: Money }): ReactNode {
  const source = useSource();
  const query = useView('cost-items', { ...filter, ...listingOf(useRoute().state) });
  const download = useMutation({
    mutationFn: () => readView(source, 'cost-csv', filter),
    onSuccess: ({ fileName, csv }) => downloadCsv(fileName, csv),
  });
  return (
    <Section
      title="Every topic and resource"
      note="The method says how each share was worked out."
      actions={
        <>
          <SearchField placeholder="Name, cluster or team" />
          <button type="button" className="button" onClick={() => download.mutate()}>
            <Icon name="download" />
            Download CSV
          </button>
        </>
      }
    >
      {download.error && <Failure error={download.error} />}
      <Loaded query={query}>
        {(page) => (
          <>
            <Table
              label="Cost by topic and resource"
              rows={page.rows}
              keyOf={keyOfReceiver}
              columns={[
                { title: 'Item', sort: 'label', cell: (row) => <ReceiverName receiver={row} period={filter} /> },
                { title: 'Cluster', sort: 'clusterName', width: '13%', cell: (row) => <bdi>{row.clusterName}</bdi> },
                {
                  title: 'Team',
                  sort: 'team',
                  width: '14%',
                  cell: (row) => (
                    <bdi className="one-line" title={row.team}>
                      {row.team}
                    </bdi>
                  ),
                },
                { ...methodColumn, sort: 'method' },
                total > 0 && {
                  title: 'Share',
                  numeric: true,
                  cell: (row) => <span className="muted">{formatShare(row.amount / total)}</span>,
                },
                { title: 'Amount', sort: 'amount', numeric: true, cell: (row) => formatMoney(row.rounded) },
              ]}
            />
            <Pager page={page} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
