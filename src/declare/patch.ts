import { groupBy } from '../model/collections.ts';
import type { Declaration, DeclaredChange, Obstacle } from '../model/declaration.ts';
import { isHcl, type Repository } from '../model/syntax.ts';
import { applyEdits, type Edit, obstacleAt, type Planned } from './edits.ts';
import { type DeclaringFiles, findDeclarations, terraformRootsOf } from './find.ts';
import { keepingAlignment } from './hcl-alignment.ts';
import { type Kustomization, kustomizationsFrom, readKubernetesTopics } from './kubernetes.ts';
import { kubernetesConfiguring, kubernetesRemoval, mentionsOfFile } from './kubernetes-edits.ts';
import { readTerraformRoot } from './terraform.ts';
import { terraformConfiguring, terraformRemoval } from './terraform-edits.ts';

export interface Patch {
  /** The new text of each changed file, or undefined where the file goes. */
  texts: Map<string, string | undefined>;
  /** Those whose edits are in it. */
  topics: Set<string>;
  /** By topic. These topics are not in the patch. */
  obstacles: Map<string, Obstacle>;
}

/** Needs no quoting or escaping in any of the languages. */
const PLAIN_SETTING = /^[\w.,-]+$/;

/** A folder that is applied as a whole, and the way to edit each topic of it. */
interface Unit {
  declarations: Declaration[];
  plan(declaration: Declaration, change: DeclaredChange): Planned;
  reread(repository: Repository): Declaration[];
}

interface TopicEdit {
  topic: string;
  change: DeclaredChange;
  declaration: Declaration;
  edits: Edit[];
}

/** The edits for these declared topics. Each is kept only if reading the result again shows that change and no other. */
export function planPatch(files: DeclaringFiles, changes: ReadonlyMap<string, DeclaredChange>): Patch {
  const { repository, folders } = files;
  const kustomizations = folders.flatMap((folder) => kustomizationsFrom(repository, folder));
  const byTopic = groupBy(findDeclarations(files).declarations, ({ topic }) => topic);
  const obstacles = new Map<string, Obstacle>();
  const accepted = unitsOf(files, kustomizations).flatMap((unit) => {
    const planned = unit.declarations.flatMap((declaration): TopicEdit[] => {
      const { topic = '' } = declaration;
      const change = changes.get(topic);
      if (!change) return [];
      const plan =
        twinOf(declaration, byTopic.get(topic)) ?? checked(repository, unit.plan(declaration, change), change);
      if ('edits' in plan) return [{ topic, change, declaration, ...plan }];
      obstacles.set(topic, plan.obstacle);
      return [];
    });
    const holds = (edits: TopicEdit[]): boolean =>
      hasOnlyItsEffect(repository, unit, edits, textsOf(repository, edits, kustomizations));
    const kept = largestThatHolds(planned, holds);
    for (const { topic, declaration } of planned.filter((edit) => !kept.has(edit)))
      obstacles.set(topic, obstacleAt(declaration, 'The edit would change or replace other topics too.').obstacle);
    return [...kept];
  });
  const patched = new Set(accepted.map(({ topic }) => topic));
  for (const topic of changes.keys()) {
    const [declaration] = patched.has(topic) || obstacles.has(topic) ? [] : (byTopic.get(topic) ?? []);
    if (declaration)
      obstacles.set(topic, obstacleAt(declaration, 'Only the state shows its name, which the files compute.').obstacle);
  }
  return { texts: textsOf(repository, accepted, kustomizations), topics: patched, obstacles };
}

function unitsOf(files: DeclaringFiles, kustomizations: Kustomization[]): Unit[] {
  const { repository, folders } = files;
  const unitOf = <T extends { declaration: Declaration }>(
    topics: T[],
    plan: (topic: T, change: DeclaredChange) => Planned,
    reread: (edited: Repository) => T[],
  ): Unit => {
    const byDeclaration = new Map(topics.map((topic) => [topic.declaration, topic]));
    return {
      declarations: [...byDeclaration.keys()],
      plan: (declaration, change) => plan(byDeclaration.get(declaration) as T, change),
      reread: (edited) => reread(edited).map(({ declaration }) => declaration),
    };
  };
  return [
    ...terraformRootsOf(files).map((root) =>
      unitOf(
        root.topics,
        (topic, change) =>
          change.type === 'remove' ? terraformRemoval(root, topic) : terraformConfiguring(root, topic, change.configs),
        (edited) => readTerraformRoot(edited, root.folder, root.appliedNames).topics,
      ),
    ),
    ...folders.map((folder) =>
      unitOf(
        readKubernetesTopics(repository, folder),
        (topic, change) =>
          change.type === 'remove'
            ? kubernetesRemoval(repository, topic, kustomizations)
            : kubernetesConfiguring(repository, topic, kustomizations, change.configs),
        (edited) => readKubernetesTopics(edited, folder),
      ),
    ),
  ];
}

/** Two folders with one name are often two clusters, and editing the wrong one would destroy the other's topic. */
function twinOf(declaration: Declaration, all: Declaration[] = []): Planned | undefined {
  const inFiles = all.filter(({ line }) => line !== undefined);
  const twin = inFiles.find(({ file, line }) => file !== declaration.file || line !== declaration.line) ?? inFiles[1];
  return twin && obstacleAt(twin, 'It is declared more than once for this cluster.');
}

function checked(repository: Repository, plan: Planned, change: DeclaredChange): Planned {
  if ('obstacle' in plan) return plan;
  const spans = plan.edits.map(({ span }) => span);
  const linked = spans.find(({ file }) => repository.isLinked(file));
  if (linked) return obstacleAt(linked, 'A symbolic link shares its file with another folder.');
  for (const { file } of spans) {
    const line = brokenLineOf(repository, file);
    if (line !== undefined) return obstacleAt({ file, line }, 'Its file has a syntax error.');
  }
  const [first] = spans;
  const isPlain =
    change.type === 'remove' ||
    Object.entries(change.configs)
      .flat()
      .every((part) => PLAIN_SETTING.test(part));
  return isPlain || !first ? plan : obstacleAt(first, 'The new value would need quoting.');
}

function brokenLineOf(repository: Repository, file: string): number | undefined {
  return (isHcl(file) ? repository.hcl(file) : repository.yaml(file)).brokenAt;
}

function textsOf(repository: Repository, topics: TopicEdit[], kustomizations: Kustomization[]): Patch['texts'] {
  const applied = (edits: Edit[]): [string, string | undefined][] =>
    [...groupBy(edits, ({ span }) => span.file)].map(([file, ofFile]) => {
      const before = repository.text(file) ?? '';
      const after = applyEdits(before, ofFile);
      return [file, after && isHcl(file) ? keepingAlignment(before, after) : after];
    });
  const texts = applied(topics.flatMap(({ edits }) => edits));
  const mentions = texts.flatMap(([file, text]) => (text === undefined ? mentionsOfFile(file, kustomizations) : []));
  return new Map([...texts, ...applied(mentions.map((span) => ({ type: 'remove item', span })))]);
}

function hasOnlyItsEffect(repository: Repository, unit: Unit, edits: TopicEdit[], texts: Patch['texts']): boolean {
  const edited = repository.edited(texts);
  const parses = (file: string): boolean => brokenLineOf(edited, file) === undefined;
  const changes = new Map(edits.map(({ declaration, change }) => [declaration, change]));
  const expected = unit.declarations.flatMap((declaration) => {
    const change = changes.get(declaration);
    return change?.type === 'remove' ? [] : { ...declaration, configs: { ...declaration.configs, ...change?.configs } };
  });
  const summary = (declarations: Declaration[]): string =>
    JSON.stringify(
      declarations.map(({ address, topic, partitions, configs }) => [
        address,
        topic,
        partitions,
        Object.entries(configs).sort(),
      ]),
    );
  return [...texts.keys()].every(parses) && summary(unit.reread(edited)) === summary(expected);
}

/** Halves the list until each part holds beside what is kept already, so that one bad edit costs few readings. */
function largestThatHolds<T>(all: T[], holds: (chosen: T[]) => boolean, kept = new Set<T>()): Set<T> {
  if (all.length === 0) return kept;
  if (holds([...kept, ...all])) return new Set([...kept, ...all]);
  if (all.length === 1) return kept;
  const half = Math.ceil(all.length / 2);
  return largestThatHolds(all.slice(half), holds, largestThatHolds(all.slice(0, half), holds, kept));
}
