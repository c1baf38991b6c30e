import type { Declaration } from '../model/declaration.ts';
import type { Repository } from '../model/syntax.ts';
import { TOPIC_RESOURCES, type TopicResource } from '../model/terraform.ts';
import { evaluate } from './evaluate.ts';
import { blocksIn, type Instance, instancesOf, localSourceOf, type Module, modulesOf } from './modules.ts';
import { hasEntries, knownText, mapOf, type Value } from './values.ts';

/** A declaration, with what an edit needs to know of it. */
export interface TerraformTopic {
  declaration: Declaration;
  resource: TopicResource;
  instance: Instance;
  configs: Value;
}

export interface TerraformRoot {
  modules: Module[];
  topics: TerraformTopic[];
}

/** The folders with Terraform files that none of the others calls as a module. */
export function terraformRootsIn(repository: Repository, folder: string): string[] {
  const folders = repository.foldersFrom(folder).map((path) => ({ path, blocks: blocksIn(repository, path) }));
  const called = new Set(folders.flatMap(({ path, blocks }) => blocks.map((block) => localSourceOf(block, path))));
  return folders.filter(({ path, blocks }) => blocks.length > 0 && !called.has(path)).map(({ path }) => path);
}

/** `appliedNames` gives the name that a state shows for an address, which outranks any that is assumed or unknown. */
export function readTerraformRoot(
  repository: Repository,
  root: string,
  appliedNames: ReadonlyMap<string, string | undefined> = new Map(),
): TerraformRoot {
  const modules = modulesOf(repository, root, declaresTopics(repository));
  const topics = modules.flatMap((module) =>
    module.blocks.flatMap((block) => {
      const resource = block.keyword === 'resource' ? TOPIC_RESOURCES.get(block.labels[0] ?? '') : undefined;
      if (!resource) return [];
      return instancesOf(block, module).map((one) => topicOf(root, resource, one, appliedNames.get(one.address)));
    }),
  );
  return { modules, topics };
}

function declaresTopics(repository: Repository): (folder: string) => boolean {
  const known = new Map<string, boolean>();
  return function declares(folder): boolean {
    if (!known.has(folder)) {
      known.set(folder, false);
      const found = blocksIn(repository, folder).some((block) => {
        const source = localSourceOf(block, folder);
        return source ? declares(source) : block.keyword === 'resource' && TOPIC_RESOURCES.has(block.labels[0] ?? '');
      });
      known.set(folder, found);
    }
    return known.get(folder) === true;
  };
}

function topicOf(root: string, resource: TopicResource, instance: Instance, appliedName?: string): TerraformTopic {
  const { block, scope, address, origin } = instance;
  const name = evaluate(block.attributes.get(resource.name), scope);
  const partitions = evaluate(block.attributes.get(resource.partitions), scope);
  const configs = configsOf(resource, instance);
  const isCertain = name.kind === 'text' && !name.assumed;
  const { file, line } =
    origin ?? (name.kind === 'text' ? name.literal : undefined) ?? instance.module.call?.block ?? block;
  const entries = hasEntries(configs) ? configs.entries.filter(({ value }) => value.kind !== 'null') : [];
  const assumed = isCertain ? instance.mayBeAbsent && 'presence' : name.kind === 'text' && 'name';
  const declaration: Declaration = {
    topic: isCertain ? name.text : (appliedName ?? knownText(name)),
    controller: 'Terraform',
    address,
    root,
    file,
    line,
    partitions: partitions.kind === 'null' ? resource.defaultPartitions : Number(knownText(partitions)) || undefined,
    configs: Object.fromEntries(entries.map(({ key, value }) => [key, knownText(value) ?? null])),
    configsAreAll: hasEntries(configs) || configs.kind === 'null',
    labels: tagsOf(instance),
    ...(assumed && appliedName === undefined && { assumed }),
  };
  return { declaration, resource, instance, configs };
}

function configsOf(resource: TopicResource, { block, scope }: Instance): Value {
  if (!resource.configsAreBlock) return evaluate(block.attributes.get(resource.configs), scope);
  const attributes = block.blocks.find(({ keyword }) => keyword === resource.configs)?.attributes ?? [];
  return mapOf(
    [...attributes].map(([key, value]) => ({ key: key.replaceAll('_', '.'), value: evaluate(value, scope) })),
  );
}

/** Aiven's `tag` blocks. */
function tagsOf({ block, scope }: Instance): Record<string, string> {
  const tags = block.blocks
    .filter(({ keyword }) => keyword === 'tag')
    .map(({ attributes }) => ['key', 'value'].map((name) => knownText(evaluate(attributes.get(name), scope))));
  return Object.fromEntries(tags.filter((tag) => !tag.includes(undefined)));
}
