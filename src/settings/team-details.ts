import { z } from 'zod';
import { spellingKey, type TeamDetails } from '../model/team.ts';
import { dollars } from './budgets.ts';
import { SettingGroup } from './setting.ts';
import type { Settings } from './settings.ts';
import { structure } from './types.ts';

const words = z.string().trim().min(1);

const contacts = z.preprocess(
  (given) => (typeof given === 'string' ? given.split(/[,\n]/).filter((one) => one.trim() !== '') : given),
  z.array(words),
);

const entry: z.ZodType<TeamDetails> = z
  .strictObject({
    cost_centre: words.optional(),
    cost_center: words.optional(),
    contacts: contacts.optional(),
    monthly_budget: dollars.optional(),
  })
  .refine((given) => !(given.cost_centre && given.cost_center), 'expected cost_centre or cost_center, not both')
  .transform((given) => ({
    costCentre: given.cost_centre ?? given.cost_center,
    contacts: given.contacts,
    monthlyBudget: given.monthly_budget,
  }));

const entries = z
  .record(words, entry)
  .transform((byTeam): ReadonlyMap<string, TeamDetails> => new Map(Object.entries(byTeam)))
  .refine(
    (byTeam) => new Set([...byTeam.keys()].map(spellingKey)).size === byTeam.size,
    'expected each team once, and two names differ only by case',
  );

export const teamDetailSettings = new SettingGroup('Team details', {
  byTeam: {
    yaml: 'team_details',
    type: structure('team: details', entries),
    help: 'For each team, by its name: `cost_centre`, `contacts` and `monthly_budget`.',
  },
});

/** By the team's name. A team need not have an entry. */
export function teamDetailsOf(settings: Settings): ReadonlyMap<string, TeamDetails> {
  return settings.read(teamDetailSettings).byTeam ?? new Map();
}
