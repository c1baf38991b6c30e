import type { ReactNode } from 'react';
import type { Period } from '../../../src/model/cost.ts';
import { addDays } from '../../../src/model/time.ts';
import { useEstate, useSource } from '../data/use-view.ts';
import { formatMonth } from '../format.ts';
import { changeState, type UrlState, useRoute } from '../route.ts';
import { DayField, Select } from './fields.tsx';

const RECENT_SPANS = [7, 90, 365];

const spell = ({ from, to }: Period): string => `${from}/${to}`;

/** Named periods, and on the server any two days. `shown` is the period that applies while the URL names none. */
export function PeriodFields({ shown, onChange }: { shown: Period; onChange(period: UrlState): void }): ReactNode {
  const { from, to } = useRoute().state;
  const { months, defaultPeriod = shown } = useEstate();
  const { file } = useSource();
  const chosen = from && to ? { from, to } : undefined;
  const named = [
    ...(file ? [] : RECENT_SPANS).map((days) => ({
      value: spell({ from: addDays(defaultPeriod.to, 1 - days), to: defaultPeriod.to }),
      label: `Last ${days} days`,
    })),
    ...months.map(({ month, period }) => ({ value: spell(period), label: formatMonth(month) })),
  ];
  const isNamed = !chosen || named.some(({ value }) => value === spell(chosen));
  const { from: first, to: last } = chosen ?? shown;
  return (
    <>
      <Select
        label="Period"
        all="Last 30 days"
        value={chosen && spell(chosen)}
        choices={isNamed ? named : [...named, { value: spell(chosen), label: 'Custom' }]}
        onChange={(value) => onChange({ from: value.split('/')[0], to: value.split('/')[1] })}
      />
      {!file && (
        <>
          <DayField label="From" value={first} onChange={(day) => onChange({ from: day, to: [day, last].sort()[1] })} />
          <DayField label="To" value={last} onChange={(day) => onChange({ from: [first, day].sort()[0], to: day })} />
        </>
      )}
    </>
  );
}

/** The month in the URL, or else the latest whole one. */
export function useMonth(): string | undefined {
  const { defaultMonth } = useEstate();
  const { month } = useRoute().state;
  return defaultMonth && (month ?? defaultMonth);
}

export function MonthField(): ReactNode {
  const shown = useMonth();
  const { months } = useEstate();
  if (shown === undefined) return undefined;
  return (
    <Select
      label="Month"
      value={shown}
      choices={months.map(({ month }) => ({ value: month, label: formatMonth(month) }))}
      onChange={(month) => changeState({ month })}
    />
  );
}
