import type { ReactNode } from 'react';
import { sumOf } from '../../../src/model/collections.ts';
import { keyOfFinding, VERDICTS } from '../../../src/model/finding.ts';
import { KINDS } from '../../../src/model/kinds.ts';
import { formatMoney, UNITS_PER_DOLLAR } from '../../../src/model/money.ts';
import { formatBytes, formatCount, isOrAre, plural, someOf } from '../../../src/text/format.ts';
import type { FindingRow, KindSummary, OverviewView, WasteView } from '../../../src/views/shapes.ts';
import { FindingLink, sizeColumn, VERDICT_BADGES, VerdictBadge } from '../components/findings.tsx';
import { Figure, Figures, PageHeading, Section } from '../components/layout.tsx';
import { Table } from '../components/table.tsx';
import { useEstate } from '../data/use-view.ts';
import { ifKnown } from '../format.ts';
import { linkTo } from '../route.ts';
import { Actions, Gaps } from './overview-sections.tsx';
import { candidatePhrase } from './waste-summary.tsx';

/** With no money to lead with, the answer is in topics, partitions and bytes. */
export function OverviewWithoutBill({ view }: { view: OverviewView }): ReactNode {
  const { waste, holdings } = view;
  const { clusters } = useEstate();
  const topics = waste.kinds.find(({ kind, audited }) => kind === 'topic' && audited);
  const all = sumOf(Object.values(topics?.counts ?? {}), Number);
  const { unused = 0, quiet = 0 } = topics?.counts ?? {};
  return (
    <>
      <div className="stack loose">
        <PageHeading
          title="Overview"
          headline={topics ? headlineOf(view, all, unused, quiet) : 'No topic could be judged.'}
        >
          {clusters.length > 0 && <bdi>On {someOf(clusters.map(({ name }) => name))}. </bdi>}
          {candidatePhrase(waste)} No bill is stored, so <a href={linkTo('cost')}>cost is not split</a>.
        </PageHeading>
        <Figures>
          <Figure
            label="Topics"
            value={topics && formatCount(all)}
            note={topics && `${formatCount(unused)} unused, ${formatCount(quiet)} quiet`}
          />
          <Figure
            label="Partitions"
            value={ifKnown(holdings.partitions, formatCount)}
            note={ifKnown(holdings.unusedPartitions, (count) => `${formatCount(count)} in unused topics`)}
          />
          <Figure
            label="Stored, before replication"
            value={ifKnown(holdings.retainedBytes, formatBytes)}
            note={ifKnown(holdings.unusedBytes, (bytes) => `${formatBytes(bytes)} in unused topics`)}
          />
          {waste.saving !== undefined && waste.saving >= UNITS_PER_DOLLAR && (
            <Figure
              label="Estimated saving a month"
              tone="good"
              value={formatMoney(waste.saving)}
              note="At an assumed price of storage"
            />
          )}
        </Figures>
      </div>
      <Actions actions={view.actions} waste={waste} />
      <div className="columns">
        {holdings.largest.length > 0 && <Largest topics={holdings.largest} />}
        <div className="stack looser">
          <VerdictCounts waste={waste} />
          <Gaps gaps={view.gaps} />
        </div>
      </div>
    </>
  );
}

function headlineOf({ holdings }: OverviewView, all: number, unused: number, quiet: number): ReactNode {
  const ofAll = (count: number): string => `${formatCount(count)} of ${plural(all, 'topic')} ${isOrAre(count)}`;
  if (all === 0) return 'No topic was found.';
  if (unused === 0 && quiet > 0) {
    return `${ofAll(quiet)} quiet.${holdings.quietBytes ? ` ${formatBytes(holdings.quietBytes)} may be freed.` : ''}`;
  }
  if (unused === 0) return `None of ${plural(all, 'topic')} is shown to be unused.`;
  return (
    <>
      {ofAll(unused)} unused.{' '}
      {holdings.unusedBytes ? (
        <span className="good">{formatBytes(holdings.unusedBytes)} can be freed.</span>
      ) : undefined}
    </>
  );
}

function Largest({ topics }: { topics: FindingRow[] }): ReactNode {
  return (
    <Section title="Largest topics" note="By size before replication.">
      <Table
        label="Largest topics"
        rows={topics}
        keyOf={keyOfFinding}
        columns={[
          { title: 'Topic', cell: (row) => <FindingLink row={row} /> },
          { title: 'Verdict', cell: (row) => <VerdictBadge verdict={row.verdict} /> },
          sizeColumn,
        ]}
      />
    </Section>
  );
}

function VerdictCounts({ waste }: { waste: WasteView }): ReactNode {
  const audited = waste.kinds.filter((kind) => kind.audited);
  if (audited.length === 0) return undefined;
  return (
    <Section title="Verdicts" note="How many of each kind.">
      <Table
        label="Verdicts"
        rows={audited}
        keyOf={({ kind }) => kind}
        columns={[
          { title: 'Kind', cell: ({ kind }) => <a href={linkTo('waste', { list: kind })}>{KINDS[kind].title}</a> },
          ...VERDICTS.map((verdict) => ({
            title: VERDICT_BADGES[verdict].label,
            numeric: true,
            cell: ({ counts }: KindSummary) => formatCount(counts[verdict]),
          })),
        ]}
      />
    </Section>
  );
}
