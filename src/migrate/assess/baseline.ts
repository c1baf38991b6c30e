import { sumOf } from '../../model/collections.ts';
import { emptyPrincipalLoad, type Load, type PrincipalLoad, RATES } from '../../model/load.ts';
import { DAY_MS, HOUR_MS, startOfDay } from '../../model/time.ts';
import type { AssessmentSnapshot } from './snapshot.ts';

const HOURS_OF_DAY = Array.from({ length: 24 }, (_, hour) => hour);

export function meanOf(values: Float64Array): number {
  return values.length === 0 ? 0 : sumOf(values, (value) => value) / values.length;
}

/**
 * Extends the hourly load back over the days that only the workspace still has. Those hold each principal's daily
 * bytes, which are spread over the hours in the shape of its measured days. Its requests follow its bytes, and its
 * connections are those of its measured days.
 */
export function withHistory(load: Load, history: AssessmentSnapshot['history']): Load {
  const [firstMeasured = 0] = load.hours;
  const days = history.filter(({ day, principals }) => principals && startOfDay(day) < firstMeasured);
  const hours = days
    .flatMap(({ day }) => HOURS_OF_DAY.map((hour) => startOfDay(day) + hour * HOUR_MS))
    .filter((hour) => hour < firstMeasured);
  if (hours.length === 0) return load;

  const ids = new Set([...load.principals.keys(), ...days.flatMap(({ principals }) => principals?.ids ?? [])]);
  const placesByDay = days.map(({ principals }) => new Map(principals?.ids.map((id, place) => [id, place])));
  const principals = new Map<string, PrincipalLoad>();
  for (const id of ids) {
    const measured = load.principals.get(id) ?? emptyPrincipalLoad(load.hours.length);
    const dailyRates = (bytes: 'requestBytes' | 'responseBytes'): number[] =>
      days.map(
        (day, at) => (day.principals?.[bytes][placesByDay[at]?.get(id) ?? -1] ?? 0) / ((day.coverage * DAY_MS) / 1000),
      );
    const estimate = estimated(measured, load.hours, dailyRates('requestBytes'), dailyRates('responseBytes'));
    principals.set(id, joined(estimate, hours.length, measured));
  }
  return { ...load, hours: [...hours, ...load.hours], estimatedHours: hours.length, principals };
}

function estimated(
  measured: PrincipalLoad,
  measuredHours: number[],
  ingress: number[],
  egress: number[],
): PrincipalLoad {
  const spread = (values: Float64Array, dailyMeans: number[]): Float64Array => {
    const shape = shapeOf(values, measuredHours);
    return new Float64Array(dailyMeans.flatMap((mean) => shape.map((share) => mean * share)));
  };
  const traffic = ingress.map((rate, day) => rate + (egress[day] ?? 0));
  const measuredTraffic = meanOf(measured.ingress) + meanOf(measured.egress);
  const requestsPerByte = measuredTraffic === 0 ? 0 : meanOf(measured.requests) / measuredTraffic;
  const connections = meanOf(measured.connections);
  return {
    name: measured.name,
    ingress: spread(measured.ingress, ingress),
    egress: spread(measured.egress, egress),
    requests: spread(
      measured.requests,
      traffic.map((rate) => rate * requestsPerByte),
    ),
    connections: spread(
      measured.connections,
      traffic.map((rate) => (rate > 0 ? connections : 0)),
    ),
    peakIngress: 0,
    peakEgress: 0,
  };
}

/** Each hour of the day against the mean. Flat where nothing moved, or where an hour was never measured. */
function shapeOf(values: Float64Array, hours: number[]): number[] {
  const [sums, counts] = [new Float64Array(24), new Float64Array(24)];
  for (const [at, start] of hours.entries()) {
    const hour = (start % DAY_MS) / HOUR_MS;
    sums[hour] = (sums[hour] ?? 0) + (values[at] ?? 0);
    counts[hour] = (counts[hour] ?? 0) + 1;
  }
  const means = sums.map((sum, hour) => sum / (counts[hour] ?? 0));
  const mean = meanOf(means);
  return HOURS_OF_DAY.map((hour) => (mean > 0 ? (means[hour] ?? 0) / mean : 1));
}

function joined(estimate: PrincipalLoad, estimatedHours: number, measured: PrincipalLoad): PrincipalLoad {
  const whole = { ...measured };
  for (const rate of RATES) {
    whole[rate] = new Float64Array(estimatedHours + measured[rate].length);
    whole[rate].set(estimate[rate].subarray(0, estimatedHours));
    whole[rate].set(measured[rate], estimatedHours);
  }
  return whole;
}
