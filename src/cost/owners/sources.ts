import { unique } from '../../model/collections.ts';
import type { Claim, OwnerSource, ReadSource, SourceHistory, SourceTerms } from '../../model/owner-sources.ts';
import { type Owner, ownerText, SHARED, UNOWNED } from '../../model/ownership.ts';
import { teamMatcher } from '../../model/team-pattern.ts';
import type { Day } from '../../model/time.ts';
import { someOf } from '../../text/format.ts';
import { agreedOwner, claimOn, overTime, type PlacedTopic, type TeamNamer, type TopicClaims } from './claims.ts';
import { type Said, saidByTopic } from './history.ts';
import { spreadsheetClaims } from './spreadsheet.ts';

export interface SourceInputs {
  terms: SourceTerms;
  histories: SourceHistory[];
  nameOf: TeamNamer;
  byRules: TopicClaims;
  /** What the rules that name a principal say of it, where that topic is. */
  ofPrincipal(principal: string, at: PlacedTopic): Claim[];
  displayNameOf(id: string): string;
}

/** Each source of a topic's owner. A new one is a name in `OWNER_SOURCES` and an entry here. */
export const SOURCES: Record<OwnerSource, (inputs: SourceInputs) => TopicClaims> = {
  rules: ({ byRules }) => byRules,

  spreadsheet: ({ terms: { spreadsheet }, nameOf }) =>
    spreadsheetClaims(spreadsheet?.name ?? '', spreadsheet?.rows ?? [], nameOf),

  topic_name: ({ terms, nameOf }) => {
    const teamIn = firstTeamIn(terms.topicPatterns);
    return ({ topic }) => {
      // Kafka's and Confluent's own topics follow no team's convention.
      const name = topic.startsWith('_') ? undefined : teamIn(topic);
      return name ? [{ owner: { team: nameOf(name) }, source: 'topic_name', basis: `Its name has "${name}".` }] : [];
    };
  },

  catalog_tags: ({ terms, histories, nameOf }) => {
    const [saidOf, teamIn] = [saidBy('catalog_tags', histories), firstTeamIn(terms.tagPatterns)];
    return (placed) =>
      saidOf(placed).flatMap(({ from, values }): Claim[] => {
        const tags = values.filter(teamIn);
        if (tags.length === 0) return [];
        const owner = agreedOwner(tags.map((tag) => ({ team: nameOf(teamIn(tag) ?? '') })));
        const basis = `The Stream Catalog tags it ${someOf(tags)}${owner ? '' : ', which name different teams'}.`;
        return [{ from, owner, source: 'catalog_tags', basis }];
      });
  },

  catalog_owner: ({ histories, nameOf }) => {
    const saidOf = saidBy('catalog_owner', histories);
    return (placed) =>
      saidOf(placed).flatMap(({ from, values: [name] }): Claim[] => {
        if (name === undefined || name === UNOWNED) return [];
        const basis = `Its owner in the Stream Catalog is "${name}".`;
        return [{ from, owner: { team: nameOf(name) }, source: 'catalog_owner', basis }];
      });
  },

  labels: (inputs) => claimsOfNames('labels', 'Its declaration is labelled', inputs),

  codeowners: (inputs) => claimsOfNames('codeowners', 'CODEOWNERS gives its file to', inputs),

  writers: ({ histories, ofPrincipal, displayNameOf }) => {
    const saidOf = saidBy('writers', histories);
    return (placed) => {
      const said = saidOf(placed).filter(({ values }) => values.length > 0);
      const principals = unique(said.flatMap(({ values }) => values));
      // Outside Confluent Cloud, a rule may name a principal as its ACLs do.
      const claimsOf = new Map(
        principals.map((id) => [id, [id, `User:${id}`].flatMap((name) => ofPrincipal(name, placed))]),
      );
      const writersOn = (day: Day): Writer[] =>
        (claimOn(said, day)?.values ?? []).map((id) => ({
          name: displayNameOf(id),
          owner: claimOn(claimsOf.get(id) ?? [], day)?.owner,
        }));
      return overTime([...said, ...[...claimsOf.values()].flat()], (day) => claimOfWriters(writersOn(day)));
    };
  },
};

function claimsOfNames(source: ReadSource, opening: string, { histories, nameOf }: SourceInputs): TopicClaims {
  const saidOf = saidBy(source, histories);
  return (placed) =>
    saidOf(placed).flatMap(({ from, values }): Claim[] => {
      const names = values.filter((name) => name !== UNOWNED);
      if (names.length === 0) return [];
      const owner = agreedOwner(names.map((name) => ({ team: nameOf(name) })));
      return [
        { from, owner, source, basis: `${opening} ${someOf(names)}${owner ? '' : ', which are different teams'}.` },
      ];
    });
}

function firstTeamIn(patterns: string[] = []): (name: string) => string | undefined {
  const finders = patterns.map(teamMatcher);
  return (name) => finders.map((find) => find(name)).find((team) => team !== undefined && team !== UNOWNED);
}

/** Newest first, and with no last day: where a source stops naming anybody, what it last said still holds. */
function saidBy(source: ReadSource, histories: SourceHistory[]): (placed: PlacedTopic) => Said[] {
  const own = histories.filter((history) => history.source === source);
  const byCluster = new Map(own.map((history) => [history.clusterId, saidByTopic(history)]));
  return ({ clusterId, topic }) => byCluster.get(clusterId)?.get(topic) ?? [];
}

interface Writer {
  name: string;
  owner: Owner | undefined;
}

/** A writer with no team could be anybody's. One of the team `shared`, such as a deployment tool, is nobody's. */
function claimOfWriters(all: Writer[]): Claim | undefined {
  const writers = all.filter(({ owner }) => !owner || ownerText(owner) !== SHARED);
  const owners = writers.flatMap(({ owner }) => owner ?? []);
  if (owners.length === 0) return undefined;
  const owner = owners.length === writers.length ? agreedOwner(owners) : undefined;
  const names = writers.map((one) => `${one.name} (${one.owner ? ownerText(one.owner) : 'no team'})`);
  return { owner, source: 'writers', basis: `It may be written by ${someOf(names, 5)}.` };
}
