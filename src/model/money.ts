/** Whole ten-thousandths of a dollar. Never fractional, so sums are exact. */
export type Money = number;

export const UNITS_PER_DOLLAR = 10_000;

/** Rounds half away from zero, so that a credit mirrors the charge that it cancels. */
export function roundMoney(units: number): Money {
  return Math.sign(units) * Math.round(Math.abs(units)) + 0;
}

export function moneyFromDollars(dollars: number): Money {
  return roundMoney(dollars * UNITS_PER_DOLLAR);
}

/** Exact, for files: `-1234.5600`. */
export function decimalDollars(amount: Money): string {
  const digits = String(Math.abs(amount)).padStart(5, '0');
  return `${amount < 0 ? '-' : ''}${digits.slice(0, -4)}.${digits.slice(-4)}`;
}

/** To the cent, for people: `-$1,234.56`. */
export function formatMoney(amount: Money): string {
  const cents = roundMoney(amount / 100);
  const digits = String(Math.abs(cents)).padStart(3, '0');
  const dollars = digits.slice(0, -2).replace(/\B(?=(\d{3})+$)/g, ',');
  return `${cents < 0 ? '-' : ''}$${dollars}.${digits.slice(-2)}`;
}
