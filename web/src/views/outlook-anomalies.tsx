import type { ReactNode } from 'react';
import { formatMoney } from '../../../src/model/money.ts';
import type { Anomalies, Anomaly } from '../../../src/model/outlook.ts';
import { anomalyCaveat, anomalySubject, anomalyTeams } from '../../../src/model/outlook-text.ts';
import { plural } from '../../../src/text/format.ts';
import { Disclosure, Section } from '../components/layout.tsx';
import { Table } from '../components/table.tsx';
import { formatPeriod, formatShortDay } from '../format.ts';
import { useLineTypeLabel } from '../labels.ts';
import { topicLink } from '../route.ts';

const ROWS_SHOWN = 10;

export function AnomalySection({ anomalies }: { anomalies: Anomalies }): ReactNode {
  const { found, period } = anomalies;
  const rest = found.slice(ROWS_SHOWN);
  const count =
    found.length === 0
      ? 'No step or spike was found'
      : `${plural(found.length, 'step or spike', 'steps and spikes')} began`;
  return (
    <Section title="Anomalies" note={`${count} in ${formatPeriod(period)}. ${anomalyCaveat(anomalies) ?? ''}`}>
      {found.length > 0 && <AnomalyTable label="Anomalies" rows={found.slice(0, ROWS_SHOWN)} />}
      {rest.length > 0 && (
        <Disclosure summary={plural(rest.length, 'smaller one')}>
          <AnomalyTable label="Smaller anomalies" rows={rest} />
        </Disclosure>
      )}
    </Section>
  );
}

function Subject({ anomaly }: { anomaly: Anomaly }): ReactNode {
  const name = <bdi className="name">{anomalySubject(anomaly)}</bdi>;
  return (
    <>
      {anomaly.kind === 'topic' ? <a href={topicLink(anomaly.clusterId, anomaly.name)}>{name}</a> : name}
      {anomaly.kind !== 'cluster' && anomaly.clusterId !== '' && (
        <p className="note">
          <bdi>{anomaly.clusterName}</bdi>
        </p>
      )}
    </>
  );
}

function whenOf({ from, to, ongoing, provisional }: Anomaly): string {
  const days = from === to ? formatShortDay(from) : `${formatShortDay(from)} to ${formatShortDay(to)}`;
  return `${ongoing ? `Since ${formatShortDay(from)}` : days}${provisional ? ', partly provisional' : ''}`;
}

function AnomalyTable({ label, rows }: { label: string; rows: Anomaly[] }): ReactNode {
  const lineTypeLabel = useLineTypeLabel();
  return (
    <Table
      label={label}
      rows={rows}
      keyOf={({ kind, clusterId, name, lineType, from }) => `${kind} ${clusterId} ${name} ${lineType} ${from}`}
      columns={[
        { title: 'What', cell: (row) => <Subject anomaly={row} /> },
        { title: 'Line', width: '15%', cell: (row) => lineTypeLabel(row.lineType) },
        { title: 'Team', width: '13%', cell: (row) => <bdi>{anomalyTeams(row)}</bdi> },
        { title: 'When', width: '15%', cell: whenOf },
        { title: 'A day', numeric: true, cell: (row) => formatMoney(row.dailyAmount) },
        { title: 'Usually', numeric: true, cell: (row) => formatMoney(row.usualDailyAmount) },
        { title: 'Extra so far', numeric: true, cell: (row) => formatMoney(row.extra) },
      ]}
    />
  );
}
