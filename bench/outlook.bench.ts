import { scoreAnomalies, scoreForecasts, seedsFrom } from '../test/support/seeded-bills.ts';
import { report } from './support.ts';

// It counts and does not time, so every machine gets the same figures. No rule was tuned on these seeds.
const FIRST_SEED = 100_000;
const months = Number(process.argv[2] ?? 40);

for (const [title, mostNoise, isTarget] of [
  ['daily noise of 3% to 15%', 0.15, true],
  ['daily noise of 3% to 30%', 0.3, false],
] as const) {
  console.log(` Anomalies in ${months} months of 1,000 topics, with ${title}`);
  const planted = scoreAnomalies(seedsFrom(FIRST_SEED, months), { topics: 1000, planted: 0.1, mostNoise });
  const quiet = scoreAnomalies(seedsFrom(2 * FIRST_SEED, months), { topics: 1000, planted: 0, mostNoise });
  const { doubled, shareFound } = planted;
  for (const [what, some] of Object.entries({
    all: doubled,
    steps: doubled.filter(({ shape }) => shape === 'step'),
    spikes: doubled.filter(({ shape }) => shape === 'spike'),
    'rises of 2 to 2.3 times': doubled.filter(({ times }) => times < 2.3),
  })) {
    report(
      `found, of ${some.length} (${what})`,
      100 * shareFound(some),
      '%',
      isTarget && some === doubled ? { atLeast: 95 } : {},
    );
  }
  report('false alarms', planted.falseAlarmsAMonth, 'a month', isTarget ? { atMost: 1 } : {});
  report('false alarms with nothing planted', quiet.falseAlarmsAMonth, 'a month', isTarget ? { atMost: 1 } : {});
}

for (const historyDays of [66, 30, 14, 8]) {
  console.log(` Forecasts of ${50 * months} months, from ${historyDays} days of bill`);
  const { inRange, error, halfWidth } = scoreForecasts(seedsFrom(FIRST_SEED, 50 * months), historyDays);
  report('truth within the range', 100 * inRange, '%', { atLeast: 88 });
  report('median error', 100 * error, '%');
  report('median range, each way', 100 * halfWidth, '%');
}
