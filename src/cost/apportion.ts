import { quickselect } from 'd3-array';
import type { Money } from '../model/money.ts';

/** A usable weight: whole, and at least 1 for anything above zero. What is no amount at all weighs nothing. */
export function wholeWeight(value: number): number {
  return value > 0 && Number.isFinite(value) ? Math.max(1, Math.round(value)) : 0;
}

/**
 * Splits an amount by largest remainder. Each part is rounded towards zero, and the units left over go to the
 * parts that lost most, so the parts add up and none has the wrong sign. The weights are whole and not all zero.
 * Equal weights are served from the front, so callers put the receivers in order of name.
 */
export function apportion(amount: Money, weights: Float64Array): Float64Array {
  const size = Math.abs(amount);
  const { parts, remainders } = divide(size, weights);
  let left = size;
  for (const part of parts) left -= part;
  if (left > 0) dealOut(left, parts, remainders, weights);
  return amount < 0 ? parts.map((part) => 0 - part) : parts;
}

export function evenWeights(count: number): Float64Array {
  return new Float64Array(count).fill(1);
}

interface Division {
  parts: Float64Array;
  remainders: number[];
}

/** Dollars times bytes is often past 2^53, where only big integers are exact. Below it, floats are exact and quicker. */
function divide(size: number, weights: Float64Array): Division {
  const parts = new Float64Array(weights.length);
  const remainders: number[] = [];
  let total = 0;
  for (const weight of weights) total += weight;
  const fits = (value: number): boolean => value <= Number.MAX_SAFE_INTEGER;
  const bigSize = BigInt(size);
  const bigTotal = fits(total) ? BigInt(total) : weights.reduce((sum, weight) => sum + BigInt(weight), 0n);
  for (let index = 0; index < weights.length; index++) {
    const weight = weights[index] ?? 0;
    const product = size * weight;
    if (fits(product) && fits(total)) {
      const part = Math.floor(product / total);
      parts[index] = part;
      remainders.push(product - part * total);
    } else {
      const bigProduct = bigSize * BigInt(weight);
      parts[index] = Number(bigProduct / bigTotal);
      remainders.push(Number(bigProduct % bigTotal));
    }
  }
  return { parts, remainders };
}

function dealOut(units: number, parts: Float64Array, remainders: number[], weights: Float64Array): void {
  const rank = remainders.length - units;
  const threshold = quickselect([...remainders], rank)[rank] ?? 0;
  const tied: number[] = [];
  let left = units;
  for (let index = 0; index < remainders.length; index++) {
    const remainder = remainders[index] ?? 0;
    if (remainder === threshold) tied.push(index);
    else if (remainder > threshold) {
      parts[index] = (parts[index] ?? 0) + 1;
      left--;
    }
  }
  tied.sort((a, b) => (weights[b] ?? 0) - (weights[a] ?? 0));
  for (const index of tied.slice(0, left)) parts[index] = (parts[index] ?? 0) + 1;
}
