import { basename, dirname } from 'node:path';
import type { Declaration } from '../model/declaration.ts';
import { type Block, type Expression, type Repository, type Span, textOf } from '../model/syntax.ts';
import { CLUSTER_TYPES, isUnreadTopicType } from '../model/terraform.ts';
import { type Blindspot, retentionConfigsOf, type TopicShape } from '../model/topic-change.ts';
import { evaluate } from './evaluate.ts';
import { findDeclarations, terraformRootsOf } from './find.ts';
import { mayDeclareTopics, readKubernetesTopics, yamlFilesFrom } from './kubernetes.ts';
import { type Instance, localAddressOf, localSourceOf, type Module, modulesOf } from './modules.ts';
import type { TerraformTopic } from './terraform.ts';
import { knownText } from './values.ts';

/** Besides the name and fewer partitions, the attributes whose change makes a provider replace the topic. */
const REPLACING: Record<string, string[]> = {
  confluent_kafka_topic: ['kafka_cluster'],
  aiven_kafka_topic: ['project', 'service_name'],
  aws_msk_topic: ['cluster_arn', 'replication_factor'],
  redpanda_topic: ['cluster_api_url', 'replication_factor', 'replica_assignments'],
};
const INPUT_FILE = /\.(tf|tfvars|json|hcl|ya?ml|tpl|tmpl|tftpl|gotmpl|j2|csv|txt)$/;
const MANAGED_ANNOTATION = 'strimzi.io/managed';

export interface Declared {
  declaration: Declaration;
  /** Terraform's type of resource, or else the controller. */
  type: string;
  shape: TopicShape;
  /** By attribute. These may be sensitive, and are only compared. */
  replacing: Record<string, string | undefined>;
  /** The files do not show whether it is made: a template, a `count` or a `for_each` decides. */
  isConditional: boolean;
}

export interface Move {
  root: string;
  from: string;
  /** Undefined for a `removed` block that keeps what it names. */
  to: string | undefined;
}

/** The declarations at one revision. Every path is the one that it has in the working tree. */
export interface Version {
  declared: Declared[];
  moves: Move[];
  /** The addresses of Kubernetes resources that exist, and that their operator is told to leave alone. */
  unmanaged: Set<string>;
  /** By root, the text of each file that its values may come from. */
  inputs: Map<string, () => string>;
  /** The text of what may make topics that cannot be read, such as the call of a remote module, by root and address. */
  remoteCalls: Map<string, { text: string; address: string; file: string; line: number }>;
  /** The resources that hold topics, by root and address. */
  clusters: Map<string, Blindspot>;
  /** The lines of each kustomization that may reach a topic. */
  kustomizations: Map<string, string[]>;
  yamlFiles: Set<string>;
  unread: Blindspot[];
}

/** `folders` are below `top`, and are read from the same places below `readFrom`. */
export function versionOf(repository: Repository, folders: string[], top: string, readFrom: string): Version {
  const here = (path: string): string => (path.startsWith(readFrom) ? top + path.slice(readFrom.length) : path);
  const files = { repository, folders: folders.map((folder) => readFrom + folder.slice(top.length)), states: [] };
  const source = ({ file, start, end }: Span): string =>
    repository.text(file)?.slice(start, end).replace(/\s+/g, '') ?? '';
  // A local module with no topic of its own may still call a remote one, or give a name.
  const roots = terraformRootsOf(files).map((root) => ({
    ...root,
    modules: modulesOf(repository, root.folder, () => true),
  }));
  const kubernetes = (from: Repository): Declaration[] =>
    files.folders.flatMap((folder) => readKubernetesTopics(from, folder).map(({ declaration }) => declaration));
  const managed = kubernetes(repository);
  const yamlFiles = files.folders.flatMap((folder) => yamlFilesFrom(repository, folder));
  const declared = (
    declaration: Declaration,
    type: string,
    replacing: Declared['replacing'],
    isConditional: boolean,
  ): Declared => ({
    declaration: { ...declaration, root: here(declaration.root), file: here(declaration.file) },
    type,
    shape: {
      topic: declaration.topic,
      partitions: declaration.partitions,
      configs: retentionConfigsOf(
        declaration.configs,
        (key) => !declaration.configsAreAll && !(key in declaration.configs),
      ),
    },
    replacing,
    isConditional,
  });
  const textsIn = (paths: string[]) => (): string =>
    paths
      .flatMap((path) => repository.filesIn(path))
      .filter((file) => INPUT_FILE.test(file))
      .map((file) => `${here(file)}\n${repository.text(file)?.replaceAll('\r\n', '\n')}`)
      .join('\n');
  const blocks = roots.flatMap(({ folder, modules }) =>
    modules.flatMap((module) => module.blocks.map((block) => ({ root: here(folder), module, block }))),
  );
  const unreadable = [
    ...blocks
      .filter(({ module, block }) =>
        block.keyword === 'module'
          ? !localSourceOf(block, module.folder) && /topic|kafka/i.test(source(block))
          : block.keyword === 'resource' && isUnreadTopicType(block.labels[0] ?? '', () => source(block)),
      )
      .map(({ root, module, block }) => ({
        root,
        address: prefixOf(module) + localAddressOf(block),
        text: source(block),
        file: here(block.file),
        line: block.line,
      })),
    ...files.folders
      .flatMap((folder) => repository.foldersFrom(folder))
      .flatMap((folder) => repository.filesIn(folder))
      .filter((file) => basename(file) === 'terragrunt.hcl')
      .map((file) => ({
        root: here(dirname(file)),
        address: basename(file),
        text: source({ file, start: 0, end: Number.POSITIVE_INFINITY, line: 1 }),
        file: here(file),
        line: 1,
      })),
  ];
  const annotated = yamlFiles.filter((file) => repository.text(file)?.includes(MANAGED_ANNOTATION));
  const unannotated = repository.edited(
    new Map(annotated.map((file) => [file, repository.text(file)?.replaceAll(MANAGED_ANNOTATION, 'ignored')])),
  );
  const hasResources = yamlFiles.some((file) => mayDeclareTopics(repository, file));
  return {
    declared: [
      ...roots.flatMap(({ topics }) =>
        topics.map((one) =>
          declared(
            one.declaration,
            one.instance.block.labels[0] ?? '',
            replacingOf(one, source),
            isStandIn(one.instance),
          ),
        ),
      ),
      ...managed.map((declaration) =>
        declared(declaration, declaration.controller, {}, declaration.assumed === 'presence'),
      ),
    ],
    moves: blocks.flatMap(({ root, module, block }) => movesOf(root, module, block, source)),
    unmanaged: new Set(annotated.length === 0 ? [] : kubernetes(unannotated).map(({ address }) => address)),
    inputs: new Map([
      ...roots.map(({ folder, modules }): [string, () => string] => [
        here(folder),
        textsIn([...new Set([...repository.foldersFrom(folder), ...modules.map((module) => module.folder)])]),
      ]),
      ...files.folders.map((folder): [string, () => string] => [
        `${here(folder)}/`,
        textsIn(repository.foldersFrom(folder)),
      ]),
    ]),
    remoteCalls: new Map(unreadable.map(({ root, ...one }) => [`${root} ${one.address}`, one])),
    clusters: new Map(
      blocks
        .filter(({ block }) => block.keyword === 'resource' && CLUSTER_TYPES.test(block.labels[0] ?? ''))
        .map(({ root, module, block }) => {
          const address = prefixOf(module) + localAddressOf(block);
          const detail = `${address} is gone, which may destroy every topic on it. Check a plan.`;
          return [`${root} ${address}`, { file: here(block.file), detail }];
        }),
    ),
    kustomizations: new Map(
      yamlFiles
        .filter((file) => hasResources && /^kustomization\.ya?ml$/.test(basename(file)))
        .map((file) => [
          here(file),
          repository
            .text(file)
            ?.split(/\r?\n/)
            .map((line) => line.trim()) ?? [],
        ]),
    ),
    yamlFiles: new Set(yamlFiles.map(here)),
    unread: findDeclarations(files).unread.map(({ file, line, problem }) => ({
      file: here(file),
      line,
      detail: problem,
    })),
  };
}

/** An instance without a key stands for all that an unknown `count` or `for_each` makes, which may be none. */
function isStandIn({ block: { attributes }, address, module: { call } }: Instance): boolean {
  const isRepeated = attributes.has('count') || attributes.has('for_each');
  return (isRepeated && !address.endsWith(']')) || (call !== undefined && isStandIn(call));
}

function replacingOf(
  { instance: { block, scope } }: TerraformTopic,
  source: (span: Span) => string,
): Declared['replacing'] {
  const given = (name: string): Expression | undefined =>
    block.attributes.get(name) ?? block.blocks.find(({ keyword }) => keyword === name)?.attributes.get('id');
  return Object.fromEntries(
    (REPLACING[block.labels[0] ?? ''] ?? []).map((name) => {
      const expression = given(name);
      return [name, expression && (knownText(evaluate(expression, scope)) ?? source(expression))];
    }),
  );
}

function prefixOf({ call }: Module): string {
  return call ? `${call.address}.` : '';
}

function movesOf(root: string, module: Module, block: Block, source: (span: Span) => string): Move[] {
  const [from, to] = ['from', 'to'].map((name) => {
    const address = block.attributes.get(name);
    return address && prefixOf(module) + source(address);
  });
  if (from === undefined) return [];
  if (block.keyword === 'moved' && to !== undefined) return [{ root, from, to }];
  const destroy = block.blocks.find(({ keyword }) => keyword === 'lifecycle')?.attributes.get('destroy');
  return block.keyword === 'removed' && textOf(destroy) === 'false' ? [{ root, from, to: undefined }] : [];
}
