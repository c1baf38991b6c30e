import { z } from 'zod';
import { sumOf, unique } from '../model/collections.ts';
import { OWNER_SOURCES } from '../model/owner-sources.ts';
import { formatShare, type OwnershipRule, ownerOfShares, parseShare, UNOWNED } from '../model/ownership.ts';
import { teamPatternProblem } from '../model/team-pattern.ts';
import { nameGlobs, topicGlobs } from './globs.ts';
import { SettingGroup } from './setting.ts';
import { choice, commaList, date, path, structure, text } from './types.ts';

const words = z.string().trim().min(1);
const team = words.refine((name) => name !== UNOWNED, `"${UNOWNED}" is for what no rule claims`);
const globs = nameGlobs.optional();

function oneOrMore(item: z.ZodType<string>): z.ZodType<string[]> {
  const listed = (given: unknown): unknown => (typeof given === 'string' ? given.split(/[,\n]/) : given);
  return z.preprocess(listed, z.array(item).min(1));
}

const share = z
  .string()
  .transform(parseShare)
  .pipe(z.number('expected a percentage above 0, with at most two decimals'));

const sharedOwner = z.record(team, share).transform((byTeam, context) => {
  const owner = ownerOfShares(Object.entries(byTeam));
  if (!owner) context.addIssue(`expected 100% in all, not ${formatShare(sumOf(Object.values(byTeam), Number))}`);
  return owner ?? z.NEVER;
});

const ownershipRule: z.ZodType<OwnershipRule> = z
  .strictObject({
    team: team.optional(),
    shares: sharedOwner.optional(),
    topics: topicGlobs.optional(),
    groups: globs,
    principals: globs,
    resources: globs,
    clusters: globs,
    environments: globs,
    from: date.optional(),
    to: date.optional(),
  })
  .refine((rule) => (rule.team === undefined) !== (rule.shares === undefined), 'expected either team or shares')
  .refine(({ from, to }) => from === undefined || to === undefined || from <= to, '"from" is after "to"')
  .refine(
    (rule) => rule.topics ?? rule.groups ?? rule.principals ?? rule.resources ?? rule.clusters ?? rule.environments,
    'expected topics, groups, principals, resources, clusters or environments',
  )
  .transform(({ team: name = '', shares, ...rule }) => ({ team: name, ...shares, ...rule }));

const patterns = structure(
  'pattern,...',
  oneOrMore(
    words.superRefine((pattern, context) => {
      const problem = teamPatternProblem(pattern);
      if (problem) context.addIssue(`expected ${problem}`);
    }),
  ),
);

const aliases = z
  .record(team, oneOrMore(words))
  .transform((byTeam) =>
    Object.entries(byTeam).flatMap(([name, others]) => unique(others).map((alias): [string, string] => [alias, name])),
  )
  .superRefine((pairs, context) => {
    const teamOf = new Map(pairs);
    const [twice] = pairs.find(([alias, name]) => teamOf.get(alias) !== name) ?? [];
    const [, chained] = pairs.find(([, name]) => (teamOf.get(name) ?? name) !== name) ?? [];
    if (twice ?? chained) context.addIssue(`"${twice ?? chained}" stands for two teams`);
  });

export const teamSettings = new SettingGroup('Teams', {
  rules: {
    yaml: 'teams',
    type: structure('rules', z.array(ownershipRule)),
    help: 'Ownership rules, of which the first that matches wins. Each has a `team` or percentage `shares`, globs for `topics`, `groups`, `principals`, `resources`, `clusters` or `environments`, and optional `from` and `to` dates.',
  },
  order: {
    yaml: 'owners.order',
    type: commaList(choice(...OWNER_SOURCES)),
    defaultText: 'rules, then those of spreadsheet, topic_name, catalog_tags and labels that are set',
    help: "The sources of a topic's owner, of which the first that knows it wins.",
  },
  spreadsheet: {
    yaml: 'owners.spreadsheet',
    type: path,
    help: 'A CSV with the columns `topic` and `team`, and optionally `cluster`, `environment`, `share`, `from` and `to`.',
  },
  topicPatterns: {
    yaml: 'owners.topic_name',
    type: patterns,
    help: "Where the team stands in a topic's name, as in `<team>.*` or `*.<team>.*`.",
  },
  tagPatterns: {
    yaml: 'owners.catalog_tags',
    type: patterns,
    help: 'Where the team stands in a tag of the Stream Catalog, as in `team_<team>`.',
  },
  labels: {
    yaml: 'owners.labels',
    type: commaList(text('label')),
    help: 'The labels of a declared topic that name its team. The first that it has counts.',
  },
  aliases: {
    yaml: 'owners.aliases',
    type: structure('team: names', aliases),
    help: 'For each team, the other names that the sources of owners give it.',
  },
  sharedCost: {
    env: 'COST_SHARED_COST',
    yaml: 'cost.shared_cost',
    type: choice('separate', 'proportional', 'even'),
    default: 'separate',
    help: 'Whether shared cost keeps a row of its own or is spread over the teams.',
  },
});
