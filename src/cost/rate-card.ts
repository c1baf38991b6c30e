import type { BillLine, RateCard } from '../model/bill.ts';
import { daysOf, monthOf, monthPeriod } from '../model/blocks.ts';
import { compareText } from '../model/collections.ts';
import { GIB } from '../model/format.ts';
import { type Money, moneyFromDollars, roundMoney } from '../model/money.ts';
import type { Day } from '../model/time.ts';
import { apportion, evenWeights } from './apportion.ts';
import { type DayEvidence, totalOf } from './cluster-day.ts';

/** Storage that is a fixed part of a total has no rate: deleting data does not lower it. */
export const MONTHLY_TOTAL = 'MONTHLY_TOTAL';

const RATE_CARD = 'RATE_CARD';

type Charge = Pick<BillLine, 'product' | 'lineType' | 'amount' | 'quantity' | 'unit'>;

interface Rate {
  lineType: string;
  dollars: number;
  /** Undefined where nothing measured it. */
  quantity: number | undefined;
  unit: string;
}

export function isRateCardLine({ product }: BillLine): boolean {
  return product === RATE_CARD || product === MONTHLY_TOTAL;
}

export function cardOn(cards: RateCard[], day: Day): RateCard | undefined {
  return cards.toSorted((a, b) => compareText(a.from ?? '', b.from ?? '')).findLast(({ from = day }) => from <= day);
}

/** One day's bill for a self-managed cluster. A rate whose quantity nothing measured gives no line. */
export function rateCardLines(clusterId: string, day: Day, cards: RateCard[], evidence: DayEvidence): BillLine[] {
  const card = cardOn(cards, day);
  if (!card) return [];
  const charges = card.monthlyTotal === undefined ? ratesOf(card, evidence).flatMap(chargeAt) : partsOfTotal(card, day);
  const resource = { day, clusterId, resourceId: clusterId, resourceName: '', environmentId: '' };
  return charges.map((charge) => ({ ...resource, ...charge, listAmount: charge.amount }));
}

/** The line types that a card prices, and that are missing from that day's bill for want of a quantity. */
export function unpricedLineTypes(day: Day, cards: RateCard[], evidence: DayEvidence): string[] {
  const card = cardOn(cards, day);
  return (card ? ratesOf(card, evidence) : []).flatMap((rate) => (rate.quantity === undefined ? rate.lineType : []));
}

function ratesOf(card: RateCard, { usage, inventory }: DayEvidence): Rate[] {
  const gib = (bytes: Iterable<number> | undefined, hours = 1): number | undefined =>
    bytes && (totalOf(bytes) / GIB) * hours;
  const disk = usage ? (usage.diskBytes ?? usage.retainedBytes) : inventory?.diskBytes;
  const rates: [string, number | undefined, number | undefined, string][] = [
    ['SELF_KAFKA_COMPUTE', card.computeHourlyRate, (card.brokerCount ?? 0) * 24, 'Broker-hour'],
    ['SELF_KAFKA_STORAGE', card.storagePerGibHourly, gib(disk, 24), 'GB-hour'],
    ['SELF_KAFKA_NETWORK_INGRESS', card.networkIngressPerGib, gib(usage?.receivedBytes), 'GB'],
    ['SELF_KAFKA_NETWORK_EGRESS', card.networkEgressPerGib, gib(usage?.sentBytes), 'GB'],
  ];
  return rates.flatMap(([lineType, dollars, quantity, unit]) => (dollars ? { lineType, dollars, quantity, unit } : []));
}

function chargeAt({ lineType, dollars, quantity, unit }: Rate): Charge[] {
  if (quantity === undefined) return [];
  return [{ product: RATE_CARD, lineType, amount: moneyFromDollars(dollars * quantity), quantity, unit }];
}

/** The days of a month add up to its total exactly. */
function partsOfTotal({ monthlyTotal = 0, storageShare }: RateCard, day: Day): Charge[] {
  const days = daysOf(monthPeriod(monthOf(day)));
  const total = moneyFromDollars(monthlyTotal);
  const storage = roundMoney(total * storageShare);
  const parts: [string, Money][] = [
    ['SELF_KAFKA_COMPUTE', total - storage],
    ['SELF_KAFKA_STORAGE', storage],
  ];
  return parts
    .filter(([, monthly]) => monthly > 0)
    .map(([lineType, monthly]) => {
      const amount = apportion(monthly, evenWeights(days.length))[days.indexOf(day)] ?? 0;
      return { product: MONTHLY_TOTAL, lineType, amount, quantity: 24, unit: 'Hour' };
    });
}
