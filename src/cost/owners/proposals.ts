import { addTo, compareText, groupBy, sumOf, unique } from '../../model/collections.ts';
import type { CostItem } from '../../model/cost.ts';
import { formatMoney } from '../../model/money.ts';
import type { ProposedRule, RuleProposal } from '../../model/owner-sources.ts';
import { SHARED, UNOWNED } from '../../model/ownership.ts';
import { spellingKey } from '../../model/team.ts';
import { plural } from '../../text/format.ts';

const MOST_GLOBS = 10;
const ENOUGH = 0.9;
/** Words that many teams' topics start with. A rule for one of them would claim a whole estate for one team. */
const NO_TEAMS_WORD =
  /^(prod(uction)?|prd|dev(elopment)?|test|qa|uat|stag(e|ing)|stg|sandbox|com|org|io|net|eu|us|public|private|internal|v?\d*)$/i;

export type UnownedItem = Pick<CostItem, 'kind' | 'clusterId' | 'name' | 'label' | 'amount'>;
export type TopicName = Pick<CostItem, 'clusterId' | 'name'>;

/**
 * The few rules that would claim most of what is unowned. `spokenFor` are the topics that any source claims on any
 * day, or is in doubt about, and no proposed glob matches one of them.
 */
export function proposeRules(items: UnownedItem[], spokenFor: TopicName[], teams: string[]): RuleProposal | undefined {
  const costing = items.filter(({ amount }) => amount > 0);
  const spellings = new Map(teams.map((team) => [spellingKey(team), team]));
  const candidates = [
    ...topicRules(
      costing.filter(({ kind }) => kind === 'topic'),
      spokenFor,
    ),
    ...costing.flatMap(ruleById),
  ].map((rule) => ({ ...rule, team: spellings.get(spellingKey(rule.team)) ?? rule.team }));

  const wanted = ENOUGH * sumOf(costing, ({ amount }) => amount);
  const chosen: ProposedRule[] = [];
  for (const rule of dearestFirst(merged(candidates, ({ key, clusterId, globs }) => [key, clusterId, globs]))) {
    if (chosen.length < MOST_GLOBS && sumOf(chosen, ({ amount }) => amount) < wanted) chosen.push(rule);
  }
  const rules = dearestFirst(merged(chosen, ({ key, clusterId, team }) => [key, clusterId, team]));
  if (rules.length === 0) return undefined;
  return { rules, amount: sumOf(rules, ({ amount }) => amount), yaml: rules.map(yamlOf).join('\n') };
}

function topicRules(topics: UnownedItem[], spokenFor: TopicName[]): ProposedRule[] {
  // The clusters on which each prefix, and each whole name, is taken.
  const taken = new Map<string, string[]>();
  for (const { clusterId, name } of spokenFor) {
    for (const glob of globsOf(name)) if (!taken.get(glob)?.includes(clusterId)) addTo(taken, glob, clusterId);
  }
  return topics.flatMap(({ clusterId, name, amount }): ProposedRule[] => {
    const globs = globsOf(name);
    const anywhere = globs.find((one) => !taken.has(one));
    const glob = anywhere ?? globs.find((one) => !taken.get(one)?.includes(clusterId));
    if (glob === undefined) return [];
    const team = name.startsWith('_') ? SHARED : teamNameOf(wordsOf(name).find((word) => !NO_TEAMS_WORD.test(word)));
    return [{ team, key: 'topics', globs: [glob], clusterId: anywhere ? undefined : clusterId, count: 1, amount }];
  });
}

function wordsOf(name: string): string[] {
  return name.split(/[._-]/);
}

/** What could claim a topic, widest first: each start of its name that ends at a separator, and then the name. */
function globsOf(name: string): string[] {
  const starts = Array.from(name.matchAll(/[._-]/g), ({ index }) => name.slice(0, index + 1));
  const telling = starts.filter((start) => wordsOf(start).some((word) => !NO_TEAMS_WORD.test(word)));
  return [...telling.map((start) => `${start}*`), name];
}

/** Only rules claim these, and a rule at the end of the list takes nothing from those above it. */
function ruleById({ kind, name, label, amount }: UnownedItem): ProposedRule[] {
  if ((kind !== 'resource' && kind !== 'principal') || /[*?[\]{}$^!\\\n]/.test(name)) return [];
  return [{ team: teamNameOf(label), key: `${kind}s`, globs: [name], count: 1, amount }];
}

function teamNameOf(text = ''): string {
  const name = text.replace(/[^\p{L}\p{N}._-]+/gu, ' ').trim();
  return name === '' || name === UNOWNED || name === SHARED ? 'some team' : name;
}

function merged(rules: ProposedRule[], keyOf: (rule: ProposedRule) => unknown): ProposedRule[] {
  return [...groupBy(rules, (rule) => JSON.stringify(keyOf(rule))).values()].flatMap((alike) =>
    alike.slice(0, 1).map((first) => ({
      ...first,
      globs: unique(alike.flatMap(({ globs }) => globs)),
      count: sumOf(alike, ({ count }) => count),
      amount: sumOf(alike, ({ amount }) => amount),
    })),
  );
}

function dearestFirst(rules: ProposedRule[]): ProposedRule[] {
  return rules.sort(
    (a, b) => b.amount - a.amount || compareText(`${a.globs} ${a.clusterId}`, `${b.globs} ${b.clusterId}`),
  );
}

function yamlOf({ team, key, globs, clusterId, count, amount }: ProposedRule): string {
  const list = (texts: string[]): string => `[${texts.map((text) => JSON.stringify(text)).join(', ')}]`;
  return [
    `  - team: ${JSON.stringify(team)} # ${formatMoney(amount)}, ${plural(count, key.slice(0, -1))}`,
    `    ${key}: ${list(globs)}`,
    ...(clusterId === undefined ? [] : [`    clusters: ${list([clusterId])}`]),
  ].join('\n');
}
