import { formatMoney, UNITS_PER_DOLLAR } from '../../../src/model/money.ts';
import { formatBytes } from '../../../src/text/format.ts';
import { formatCompactMoney } from '../format.ts';
import type { Scale } from './daily-bars.tsx';

export const MONEY_SCALE: Scale = {
  format: formatMoney,
  formatTick: formatCompactMoney,
  unitFor: () => UNITS_PER_DOLLAR,
};

export const BYTE_SCALE: Scale = {
  format: formatBytes,
  formatTick: (bytes) => formatBytes(bytes).replace('.0', ''),
  unitFor: (largest) => 1024 ** Math.floor(Math.log2(Math.max(largest, 1)) / 10),
};
