/** Compares the verdicts with what really happened. */

import { type Finding, isCandidate } from '../../src/model/finding.ts';
import { DAY_MS } from '../../src/model/time.ts';
import { Dice } from './dice.ts';
import { CYCLE_DAYS, DAYS, FIRST_DAY, groupAt, lastLifeOf, lifeOf, type RealTopic, type Thing } from './estate.ts';
import { type Scan, scheduleOf } from './faults.ts';
import { type Sources, scansOf, subsetsOf } from './scans.ts';
import { estateOf } from './stories.ts';

/** How often something was checked, and how often it failed, by kind, with the first example of each. */
export class Count {
  checked = 0;
  failed = 0;
  readonly failures = new Map<string, { times: number; example: string }>();

  fail(kind: string, example: () => string): void {
    this.failed++;
    const known = this.failures.get(kind) ?? { times: 0, example: example() };
    known.times++;
    this.failures.set(kind, known);
  }

  get examples(): string[] {
    return [...this.failures].map(([kind, { times, example }]) => `${times} of ${kind}: ${example}`);
  }
}

export class Tally {
  estates = 0;
  cases = 0;
  readonly stories = new Set<string>();
  /** What was used or needed within the cycle is not `unused`. */
  readonly living = new Count();
  /** The same for a life that leaves no trace in any source. It is counted, and cannot be zero. */
  readonly traceless = new Count();
  /** What is `in_use` or `held` is no candidate with one more source. */
  readonly addedSource = new Count();
  /** With all sources and no fault, what has been dead for a cycle is a candidate on the first day. */
  readonly firstDay = new Count();
  /** Likewise, what died before the first scan becomes `unused`. */
  readonly proven = new Count();
}

/** Every scan adds to the history. The first and the last are judged, and one in `judgeOneIn` of the others. */
export function checkEstate(seed: number, judgeOneIn: number, tally: Tally): void {
  const dice = new Dice(seed);
  const [estate, schedule] = [estateOf(dice), scheduleOf(dice)];
  const subsets = subsetsOf(estate);
  const things = new Map([...estate.topics, ...estate.groups, ...estate.connectors].map((one) => [one.name, one]));
  const steps = subsets.flatMap((less, from) =>
    subsets.flatMap((more, to) => (addsOne(less, more) ? [[from, to]] : [])),
  );
  const full = subsets.filter((sources) => schedule.isFaultless && isFull(sources, estate.isCloud));
  const everUnused = new Map(full.map((sources) => [sources, new Set<string>()]));
  const isThere = (thing: Thing, time: number): boolean =>
    estate.groups.every((group) => group !== thing || groupAt(estate, group, time));
  // A table is never proven unused by silence, and a topic goes only after its dead holder, which is counted itself.
  const deadSince = (time: number): Thing[] =>
    [...things.values()].filter((thing) => lastLifeOf(thing) < time && !(thing as RealTopic).deadHolder);
  const isJudged = ({ day }: Scan): boolean => day === 0 || day === DAYS || dice.oneIn(judgeOneIn);
  tally.estates++;
  tally.cases += subsets.length;
  for (const { story } of things.values()) tally.stories.add(story);

  const fail = (count: Count, thing: Thing, sources: Sources, scan: Scan | undefined, finding?: Finding): void =>
    count.fail(`${thing.kind} of ${thing.story}${scan && scan.at < scan.realTime ? ', with a slow clock' : ''}`, () => {
      const when = scan ? ` on day ${scan.day} (${[...scan.troubles].join(', ') || 'no fault'})` : '';
      const verdict = finding ? `${finding.verdict}: ${finding.reason}` : 'never unused';
      return `seed ${seed}, ${thing.name}${when} with ${namesOf(sources)}: ${verdict}`;
    });

  for (const [scan, results] of scansOf(estate, schedule, subsets, isJudged)) {
    const lives = new Map([...things].map(([name, thing]) => [name, lifeOf(estate, thing, scan.realTime)]));
    for (const [index, findings] of results.entries()) {
      for (const finding of findings) {
        const life = lives.get(finding.name);
        if (finding.verdict === 'unused') everUnused.get(subsets[index])?.add(finding.name);
        if (life === 'dead') continue;
        const count = life === 'alive' ? tally.living : tally.traceless;
        count.checked++;
        if (finding.verdict === 'unused') fail(count, things.get(finding.name) as Thing, subsets[index], scan, finding);
      }
    }
    for (const [from, to] of steps) {
      for (const { name, verdict } of results[from]) {
        if (verdict !== 'in_use' && verdict !== 'held') continue;
        tally.addedSource.checked++;
        const after = results[to].find((finding) => finding.name === name);
        if (after && isCandidate(after)) fail(tally.addedSource, things.get(name) as Thing, subsets[to], scan, after);
      }
    }
    for (const sources of scan.day === 0 ? full : []) {
      for (const thing of deadSince(FIRST_DAY - (CYCLE_DAYS + 1) * DAY_MS)) {
        // A worker has no metrics, and one sample of a connector's offsets shows nothing. All else needs one scan only.
        const needsTwoScans = thing.kind === 'connector' && !estate.isCloud;
        if (!isThere(thing, scan.realTime) || scan !== schedule.scans[needsTwoScans ? 1 : 0]) continue;
        tally.firstDay.checked++;
        const finding = results[subsets.indexOf(sources)].find(({ name }) => name === thing.name);
        if (!finding || !isCandidate(finding)) fail(tally.firstDay, thing, sources, scan, finding);
      }
    }
  }
  for (const [sources, unused] of everUnused) {
    for (const thing of deadSince(FIRST_DAY)) {
      if ((thing as RealTopic).compacted || !isThere(thing, FIRST_DAY + DAYS * DAY_MS)) continue;
      tally.proven.checked++;
      if (!unused.has(thing.name)) fail(tally.proven, thing, sources, undefined);
    }
  }
}

/** A long history adds to a short one. */
function addsOne(less: Sources, more: Sources): boolean {
  const [key, ...others] = (Object.keys(less) as (keyof Sources)[]).filter((name) => less[name] !== more[name]);
  return key !== undefined && others.length === 0 && (!less[key] || more[key] === 'long Prometheus');
}

function isFull({ protocol, rest, metrics, connect, links }: Sources, isCloud: boolean): boolean {
  return protocol && connect && metrics !== undefined && (!isCloud || (rest && links));
}

function namesOf(sources: Sources): string {
  return Object.entries(sources)
    .flatMap(([name, value]) => (value === true ? name : value || []))
    .join(', ');
}
