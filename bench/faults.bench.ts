import { fork } from 'node:child_process';
import { once } from 'node:events';
import { LINES, survivesFaults } from '../test/support/fault-runs.ts';
import { report } from './support.ts';

// Much of a run is spent waiting for timeouts, so there are more processes than cores.
const PROCESSES = 4;

// `npm run bench -- faults 37 37` repeats one schedule.
const [first = 0, last = 999, share] = process.argv.slice(2).map(Number);

async function runShare() {
  const tally = { faults: 0, broken: 0 };
  for (let seed = first + share; seed <= last; seed += PROCESSES) {
    try {
      tally.faults += await survivesFaults(seed);
    } catch (error) {
      tally.broken++;
      console.log(`  Seed ${seed}, ${LINES[seed % LINES.length].slice(0, 40)}: ${error.message}`);
    }
  }
  process.send(tally, () => process.disconnect());
}

async function runAll() {
  const shares = Array.from({ length: PROCESSES }, async (_, index) => {
    const child = fork(new URL(import.meta.url), [first, last, index].map(String));
    const died = once(child, 'close').then(([code]) =>
      Promise.reject(new Error(`A process ended early, with code ${code}.`)),
    );
    const [tally] = await Promise.race([once(child, 'message'), died]);
    return tally;
  });
  const tallies = await Promise.all(shares);
  const total = (name: string) => tallies.reduce((sum, tally) => sum + tally[name], 0);
  report('Fault schedules', last - first + 1, 'runs', { atLeast: 1000 });
  report('Faults that struck', total('faults'), 'requests');
  report('Wrong verdicts, changes, sums, leaks or hangs', total('broken'), 'runs', { atMost: 0 });
  process.exitCode = total('broken') > 0 ? 1 : 0;
}

await (share === undefined ? runAll() : runShare());
