import { expect, it } from 'vitest';
import { formatPart, formatPeriod, formatShare, formatTime, formatTrend } from './format.ts';
import { lineTypeLabel, methodLabel } from './labels.ts';

it('writes days and times in UTC', () => {
  expect(formatPeriod({ from: '2026-12-31', to: '2027-01-01' })).toMatch(/^Dec 31, 2026\s–\sJan 1, 2027$/);
  expect(formatTime(Date.UTC(2027, 0, 2, 0, 5))).toBe('Jan 2, 2027, 00:05 UTC');
});

it('gives no share of a bill that credits have turned upside down', () => {
  expect([400, 100, 0].map((whole) => formatPart(300 * 10_000, whole * 10_000))).toEqual([
    '75.0%',
    '$300.00',
    '$300.00',
  ]);
});

it('never rounds a part to nothing or to the whole', () => {
  expect([0, 0.00001, 0.5, 0.99999, 1].map(formatShare)).toEqual(['0.0%', '<0.1%', '50.0%', '>99.9%', '100.0%']);
});

it('gives no trend against nothing, or against a credit', () => {
  expect([110, 100, 200, 0, -5, undefined].map((before) => formatTrend(110, before))).toEqual([
    'level',
    'up 10.0%',
    'down 45.0%',
    undefined,
    undefined,
    undefined,
  ]);
});

it('labels line types and methods that it has never seen', () => {
  expect(
    ['KAFKA_NUM_CKUS', 'NEW_KIND', 'constructor'].map((code) =>
      lineTypeLabel([{ lineType: 'KAFKA_NUM_CKUS', label: 'Kafka capacity' }], code),
    ),
  ).toEqual(['Kafka capacity', 'New kind', 'Constructor']);
  expect(methodLabel('bytes_ratio, novel')).toBe('Bytes moved, novel');
});
