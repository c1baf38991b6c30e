import { basename } from 'node:path';
import type { Declaration } from '../model/declaration.ts';
import {
  type Expression,
  fieldOf,
  type Item,
  itemsOf,
  type Repository,
  textOf,
  type YamlDocument,
} from '../model/syntax.ts';

interface Operator {
  controller: Declaration['controller'];
  name: string;
  partitions: string;
  configs: string;
}

/** Other tools have a `KafkaTopic` too, so the API's group decides. */
const OPERATORS = new Map<string, Operator>([
  ['kafka.strimzi.io', { controller: 'Strimzi', name: 'topicName', partitions: 'partitions', configs: 'config' }],
  [
    'platform.confluent.io',
    { controller: 'Confluent for Kubernetes', name: 'name', partitions: 'partitionCount', configs: 'configs' },
  ],
]);

/** A declaration, with what an edit needs to know of it. */
export interface KubernetesTopic {
  declaration: Declaration;
  operator: Operator;
  resource: Expression;
  /** Its document, or its item in a `List`. */
  origin: YamlDocument | Item;
}

export interface Kustomization {
  file: string;
  content: Expression | undefined;
}

export function kustomizationsFrom(repository: Repository, folder: string): Kustomization[] {
  return yamlFilesFrom(repository, folder)
    .filter((file) => /^kustomization\.ya?ml$/.test(basename(file)))
    .map((file) => ({ file, content: repository.yaml(file).content[0]?.content }));
}

export function renamingIn(kustomization: Expression | undefined): Expression | undefined {
  return fieldOf(kustomization, 'namePrefix') ?? fieldOf(kustomization, 'nameSuffix');
}

export function isTemplate(repository: Repository, file: string): boolean {
  return !/\.(ya?ml|json)$/.test(file) || /\{[{%]/.test((repository.text(file) ?? '').replace(/(^|\s)#.*/g, ''));
}

export function yamlFilesFrom(repository: Repository, folder: string): string[] {
  return repository
    .foldersFrom(folder)
    .flatMap((path) =>
      repository.filesIn(path).filter((file) => /\.(ya?ml|json|tpl|tmpl|tftpl|gotmpl|j2)$/.test(file)),
    );
}

export function mayDeclareTopics(repository: Repository, file: string): boolean {
  return /kind["']?\s*:\s*["']?KafkaTopic\b/.test(repository.text(file) ?? '');
}

export function readKubernetesTopics(repository: Repository, root: string): KubernetesTopic[] {
  const isRenamed = kustomizationsFrom(repository, root).some(({ content }) => renamingIn(content));
  return yamlFilesFrom(repository, root)
    .filter((file) => mayDeclareTopics(repository, file))
    .flatMap((file) => {
      const isConditional = isTemplate(repository, file);
      const topics = repository
        .yaml(file)
        .content.flatMap((document) =>
          textOf(fieldOf(document.content, 'kind')) === 'List'
            ? itemsOf(fieldOf(document.content, 'items')).flatMap((item) => topicOf(root, item.value, item))
            : topicOf(root, document.content, document),
        );
      return topics.map((topic): KubernetesTopic => {
        const mayBeRenamed = isRenamed && !fieldOf(topic.resource, 'spec', topic.operator.name);
        if (!mayBeRenamed && !isConditional) return topic;
        return { ...topic, declaration: { ...topic.declaration, assumed: mayBeRenamed ? 'name' : 'presence' } };
      });
    });
}

function topicOf(root: string, resource: Expression, origin: KubernetesTopic['origin']): KubernetesTopic[] {
  const at = (...path: string[]): string | undefined => textOf(fieldOf(resource, ...path));
  const operator = OPERATORS.get(at('apiVersion')?.split('/')[0] ?? '');
  // Strimzi leaves an unmanaged topic alone, so it would undo no call, and removing the resource would delete nothing.
  if (!operator || at('kind') !== 'KafkaTopic' || at('metadata', 'annotations', 'strimzi.io/managed') === 'false')
    return [];
  const configs = fieldOf(resource, 'spec', operator.configs);
  const pairsOf = (map: Expression | undefined): [string, string | null][] =>
    itemsOf(map).map(({ key, value }) => [textOf(key) ?? '<<', textOf(value) ?? null]);
  const declaration: Declaration = {
    topic: textOf(fieldOf(resource, 'spec', operator.name) ?? fieldOf(resource, 'metadata', 'name')),
    controller: operator.controller,
    address: ['KafkaTopic', at('metadata', 'namespace'), at('metadata', 'name') ?? '?'].filter(Boolean).join('/'),
    root,
    file: origin.file,
    line: origin.line,
    partitions: Number(at('spec', operator.partitions)) || undefined,
    configs: Object.fromEntries(pairsOf(configs).filter(([key]) => key !== '<<')),
    configsAreAll: configs?.type !== 'call' && pairsOf(configs).every(([key]) => key !== '<<'),
    labels: Object.fromEntries(
      pairsOf(fieldOf(resource, 'metadata', 'labels')).flatMap(([key, value]) => (value ? [[key, value]] : [])),
    ),
  };
  return [{ declaration, operator, resource, origin }];
}
