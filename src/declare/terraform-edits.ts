import { dirname } from 'node:path';
import { type Block, type Collection, encloses, type Item, isHcl, itemsOf, type Span } from '../model/syntax.ts';
import { TOPIC_RESOURCES } from '../model/terraform.ts';
import { type Edit, obstacleAt, type Planned, together } from './edits.ts';
import { evaluate } from './evaluate.ts';
import { type Instance, localAddressOf } from './modules.ts';
import type { TerraformRoot, TerraformTopic } from './terraform.ts';
import { dependantEdits, isGrant, repeatersOf } from './terraform-dependants.ts';
import { entryOf, hasEntries, knownText, type Value } from './values.ts';

export function terraformRemoval(root: TerraformRoot, topic: TerraformTopic): Planned {
  const { instance } = topic;
  const own = ownSpanOf(root, topic);
  if ('obstacle' in own) return own;
  const bystander = bystanderOf(root, instance, own);
  const edit: Edit = isItem(own) ? { type: 'remove item', span: own } : { type: 'remove', span: own };
  return (
    deletionGuardOf(topic) ??
    (bystander && obstacleAt(bystander, `Removing it would also remove or change ${localAddressOf(bystander)}.`)) ??
    together([{ edits: [edit] }, dependantEdits(root, topic, own)])
  );
}

export function terraformConfiguring(
  root: TerraformRoot,
  topic: TerraformTopic,
  wanted: Record<string, string>,
): Planned {
  const own = ownSpanOf(root, topic);
  if ('obstacle' in own) return own;
  const { resource, instance, configs } = topic;
  const ignored = lifecycleOf(instance.block)?.attributes.get('ignore_changes');
  const ignores =
    ignored &&
    [ignored, ...itemsOf(ignored).map(({ value }) => value)].some(
      (one) => one.type === 'reference' && (one.root === 'all' || one.root === resource.configs),
    );
  if (ignores) return obstacleAt(ignored, 'Its `ignore_changes` would make Terraform ignore the edit.');

  const current = (key: string): Value | undefined => (hasEntries(configs) ? entryOf(configs, key) : undefined);
  const plans = Object.entries(wanted).flatMap(([key, value]): Planned[] => {
    const now = current(key);
    if (!now) return [];
    const literal = now.kind === 'text' ? now.literal : undefined;
    if (!literal) return [obstacleAt(own, `Its ${key} is computed.`)];
    return [
      encloses(own, literal)
        ? { edits: [{ type: 'replace', span: literal, value }] }
        : obstacleAt(literal, `Its ${key} is set in a place that other topics may share.`),
    ];
  });
  const missing = Object.entries(wanted).filter(([key]) => !current(key));
  return together(missing.length === 0 ? plans : [...plans, addition(topic, own, missing)]);
}

function addition(
  { resource, instance: { block }, configs }: TerraformTopic,
  own: Span,
  pairs: [string, string][],
): Planned {
  const append = (span: Collection | Block, lines: string[]): Planned =>
    encloses(own, span)
      ? { edits: [{ type: 'append', span, lines }] }
      : obstacleAt(span, 'Its settings are in a place that other topics may share.');
  const nested = (opening: string, lines: string[], closing: string): string[] => [
    opening,
    ...lines.map((line) => `  ${line}`),
    closing,
  ];
  if (resource.configsAreBlock) {
    const lines = pairs.map(([key, value]) => `${key.replaceAll('.', '_')} = "${value}"`);
    const existing = block.blocks.find(({ keyword }) => keyword === resource.configs);
    return existing ? append(existing, lines) : append(block, nested(`${resource.configs} {`, lines, '}'));
  }
  const collection = hasEntries(configs) ? configs.collection : undefined;
  const separator = !collection || isHcl(collection.file) ? ' = ' : ': ';
  const lines = pairs.map(([key, value]) => `"${key}"${separator}"${value}"`);
  if (collection) return append(collection, lines);
  if (block.attributes.has(resource.configs)) return obstacleAt(own, 'Its settings are computed.');
  const [before, after] = resource.configsAreJson ? ['jsonencode(', ')'] : ['', ''];
  return append(block, nested(`${resource.configs} = ${before}{`, lines, `}${after}`));
}

/** The part of the root's own files that stands for this topic alone. */
function ownSpanOf({ modules }: TerraformRoot, topic: TerraformTopic): Span | ReturnType<typeof obstacleAt> {
  const { declaration, instance } = topic;
  const { origin, block } = instance;
  if (declaration.assumed) {
    const what = declaration.assumed === 'name' ? 'Its name comes from' : 'Whether it is made depends on';
    return obstacleAt(
      declaration,
      `${what} a variable that may be set otherwise. Add a shown state to \`declarations\`.`,
    );
  }
  if (!origin) {
    const why = block.attributes.has('count')
      ? 'a `count`, where removing one item replaces those after it'
      : 'a computed list';
    return obstacleAt(declaration, `It is one of ${why}.`);
  }
  const isInModule = modules.some(({ call, folder }) => call && folder === dirname(origin.file));
  return isInModule || !origin.file.startsWith(`${declaration.root}/`)
    ? obstacleAt(origin, 'It is written in a file that other clusters may share.')
    : origin;
}

function lifecycleOf({ blocks }: Block): Block | undefined {
  return blocks.find(({ keyword }) => keyword === 'lifecycle');
}

/** Removing a whole block would remove its guard too, and somebody put that there for a reason. */
function deletionGuardOf({
  instance: { block, scope },
  resource: { deletionSwitch },
}: TerraformTopic): Planned | undefined {
  const guard = lifecycleOf(block)?.attributes.get('prevent_destroy');
  if (guard && knownText(evaluate(guard, scope)) !== 'false')
    return obstacleAt(guard, 'It is guarded by `prevent_destroy`.');
  if (!deletionSwitch) return undefined;
  const { attribute, allows, allowsByDefault } = deletionSwitch;
  const value = evaluate(block.attributes.get(attribute), scope);
  const isAllowed = value.kind === 'null' ? allowsByDefault : knownText(value) === allows;
  return isAllowed
    ? undefined
    : obstacleAt(block, `Its provider deletes it only once \`${attribute} = ${allows}\` has been applied.`);
}

/** Something that would go with the topic, and is neither a topic nor a grant. Other topics are compared afterwards. */
function bystanderOf(root: TerraformRoot, instance: Instance, own: Span): Block | undefined {
  const modules = root.modules.filter(({ call }) => call?.origin === own);
  const calls = new Set(modules.map(({ call }) => call?.block));
  const mayGo = (block: Block): boolean =>
    block.keyword === 'resource'
      ? isGrant(block) || TOPIC_RESOURCES.has(block.labels[0] ?? '')
      : block.keyword !== 'module' || calls.has(block);
  return [...modules.flatMap(({ blocks }) => blocks), ...(isItem(own) ? repeatersOf(root, own) : [])].find(
    (block) => block !== instance.block && !mayGo(block),
  );
}

function isItem(span: Span): span is Item {
  return 'within' in span;
}
