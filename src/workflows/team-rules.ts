import { ambiguityWarnings, idleGlobs, spellingWarnings } from '../cost/owners/doubts.ts';
import type { TopicName } from '../cost/owners/proposals.ts';
import type { Period } from '../model/cost.ts';
import type { Finding } from '../model/finding.ts';
import { READ_SOURCES } from '../model/owner-sources.ts';
import type { Ownable, OwnershipRule } from '../model/ownership.ts';
import { dayOf } from '../model/time.ts';
import type { Run } from '../run/run.ts';
import { teamDetailsOf } from '../settings/team-details.ts';
import { teamSettings } from '../settings/teams.ts';
import { someOf } from '../text/format.ts';
import type { CostBook } from './cost/book.ts';
import { type Ownership, ownershipOf } from './owners/open.ts';
import { billedTopics } from './owners/propose.ts';

/** A misspelt rule or a doubtful source bills the wrong team, and the totals still add up. */
export async function warnOfDoubtfulOwners(run: Run, book: CostBook, asked: Partial<Period> = {}): Promise<void> {
  const ownership = await ownershipOf(run, book);
  const { owners, terms, records } = ownership;
  const names = book.reader.labels.texts.flatMap((text) => [text, book.nameOf(text)]);
  const environments = records.places.flatMap(({ environmentId = '', environmentName = '' }) => [
    environmentId,
    environmentName,
  ]);
  const known = { topics: names, principals: names, resources: names, clusters: names, environments };
  warnOfIdle(run, known, 'on the stored bills');

  // A closed month keeps a spelling that has since become an alias.
  const aliases = new Map(terms.sources?.aliases);
  const teams = [...book.catalog.teams, ...teamDetailsOf(run.settings).keys()].filter((team) => !aliases.has(team));
  const warnings = spellingWarnings(teams);
  if (terms.sources) {
    const { period } = book.select({ from: asked.from, to: asked.to });
    warnings.push(
      ...ambiguityWarnings(owners, await billedTopics(book, period), period),
      ...idleRowWarnings(ownership, [...names, ...environments]),
      ...unreadWarnings(ownership, book),
    );
  }
  for (const warning of warnings) run.log.warn(warning);
}

/** For what no bill shows: groups, and topics where there is no bill. */
export function warnOfUnfoundTeamRules(run: Run, findings: Finding[], { billed }: { billed: boolean }): void {
  const namesOf = (wanted: Finding['kind']): string[] | undefined => {
    const names = findings.filter(({ kind }) => kind === wanted).map(({ name }) => name);
    return names.length > 0 ? names : undefined;
  };
  warnOfIdle(run, { groups: namesOf('group'), topics: billed ? undefined : namesOf('topic') }, 'in this scan');
}

/** With a bill, the sync reports this. Without one, the findings are all that says which topics there are. */
export async function warnOfDoubtfulFindings(run: Run, book: CostBook, topics: TopicName[]): Promise<void> {
  if (book.catalog.billed || topics.length === 0) return;
  const [ownership, today] = [await ownershipOf(run, book), dayOf(run.now())];
  const { owners } = ownership;
  const warnings = [
    ...spellingWarnings(topics.flatMap(({ clusterId, name }) => owners.ofTopic(clusterId, name, today) ?? [])),
    ...ambiguityWarnings(owners, topics, { from: today, to: today }),
    ...unreadWarnings(ownership, book),
  ];
  for (const warning of warnings) run.log.warn(warning);
}

function warnOfIdle(run: Run, known: Ownable, where: string): void {
  const today = dayOf(run.now());
  const rules = (run.settings.read(teamSettings).rules ?? []).filter(({ to = today }) => to >= today);
  const idle = idleGlobs(rules, known).map(({ team, key, glob }) => `"${glob}" (${key} of ${team})`);
  if (idle.length > 0)
    run.log.warn(`These team rules match nothing ${where}: ${someOf(idle, 20)}. Check their spelling and case.`);
}

function idleRowWarnings({ terms }: Ownership, names: string[]): string[] {
  const { name, rows = [] } = terms.sources?.spreadsheet ?? {};
  if (name !== undefined && rows.length === 0) return [`${name} gives no topic a team.`];
  const rules = rows.map(
    ({ line, topic, clusters, environments }): OwnershipRule => ({
      team: `line ${line}`,
      topics: [topic],
      clusters,
      environments,
    }),
  );
  const idle = idleGlobs(rules, { topics: names, clusters: names, environments: names });
  if (idle.length === 0) return [];
  const listed = someOf(
    idle.map(({ team: line, glob }) => `"${glob}" (${line})`),
    10,
  );
  return [`These cells of ${name} match nothing on the stored bills: ${listed}. Check their spelling and case.`];
}

export function unreadWarnings({ terms, records }: Ownership, book: CostBook): string[] {
  return READ_SOURCES.filter((source) => terms.sources?.order.includes(source)).flatMap((source) => {
    const histories = records.histories.filter((history) => history.source === source);
    if (histories.every(({ readOn, failure }) => !readOn && !failure)) {
      return `No owners have been read from ${source} yet, so it names none. Run \`topicwise cost sync\`, with its keys.`;
    }
    return histories
      .filter(({ failure }) => failure)
      .map(
        ({ clusterId, readOn }) =>
          `The last sync could not read ${source} for ${book.nameOf(clusterId)}, so ${readOn ? `its owners are those of ${readOn}` : 'it names no owner there'}.`,
      );
  });
}
