import type { ReactNode } from 'react';
import type { OwnerPeriod } from '../../../src/model/owner-sources.ts';
import { Section } from '../components/layout.tsx';
import { Table } from '../components/table.tsx';
import { formatPeriod } from '../format.ts';

export function TopicOwners({ owners }: { owners: OwnerPeriod[] }): ReactNode {
  if (owners.length === 0) return null;
  return (
    <Section title="Why this team" note="Under the settings as they are now. A closed month keeps its teams.">
      <Table
        label="Why this team"
        rows={owners}
        keyOf={({ from }) => from}
        columns={[
          { title: 'Team', cell: ({ owner }) => <bdi>{owner}</bdi> },
          { title: 'Days', cell: formatPeriod },
          { title: 'Where that comes from', cell: ({ basis }) => basis },
        ]}
      />
    </Section>
  );
}
