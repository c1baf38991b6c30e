import { checkEstate, Tally } from '../test/truth/properties.ts';
import { report } from './support.ts';

// `npm run bench -- truth [CASES] [FIRST SEED]`. It counts and does not time, so a busy machine gives the same figures.
const [cases = '100000', firstSeed = '1000'] = process.argv.slice(2);
const JUDGE_ONE_IN = 12;

const tally = new Tally();
while (tally.cases < Number(cases)) checkEstate(Number(firstSeed) + tally.estates, JUDGE_ONE_IN, tally);
const { living, traceless, addedSource, firstDay, proven } = tally;

report('Estates', tally.estates, `estates, in ${tally.cases.toLocaleString('en-US')} cases`);
for (const [label, count, atMost] of [
  ['Alive within the cycle, and called unused', living, 0],
  ['Alive without a trace in any source, and called unused', traceless, undefined],
  ['In use or held, and a candidate with one more source', addedSource, 0],
  ['Dead, and no candidate on the first day', firstDay, 0],
  ['Dead, and never unused', proven, Math.floor(proven.checked * 0.05)],
] as const) {
  report(label, count.failed, `of ${count.checked.toLocaleString('en-US')}`, { atMost });
  for (const example of count.examples) console.log(`    ${example}`);
  if (count.failed > (atMost ?? Infinity)) process.exitCode = 1;
}
