import { dirname, resolve } from 'node:path';
import { type Expression, fieldOf, type Item, itemsOf, type Repository, textOf } from '../model/syntax.ts';
import { type Edit, obstacleAt, type Planned, together } from './edits.ts';
import { isTemplate, type KubernetesTopic, type Kustomization, renamingIn } from './kubernetes.ts';

export function kubernetesRemoval(
  repository: Repository,
  topic: KubernetesTopic,
  kustomizations: Kustomization[],
): Planned {
  const { origin } = topic;
  const edit: Edit =
    'within' in origin ? { type: 'remove item', span: origin } : { type: 'remove document', span: origin };
  return obstacleTo(repository, topic, kustomizations) ?? { edits: [edit] };
}

/** Kustomize fails on a resource that is not there. */
export function mentionsOfFile(file: string, kustomizations: Kustomization[]): Item[] {
  return kustomizations.flatMap(({ file: listing, content }) =>
    itemsOf(fieldOf(content, 'resources')).filter(
      ({ value }) => resolve(dirname(listing), textOf(value) ?? '') === file,
    ),
  );
}

export function kubernetesConfiguring(
  repository: Repository,
  topic: KubernetesTopic,
  kustomizations: Kustomization[],
  wanted: Record<string, string>,
): Planned {
  const { operator, resource, declaration } = topic;
  const [spec, configs] = [fieldOf(resource, 'spec'), fieldOf(resource, 'spec', operator.configs)];
  const plans = Object.entries(wanted).flatMap(([key, value]): Planned[] => {
    const now = fieldOf(configs, key);
    if (!now) return [];
    return [
      now.type === 'literal' && now.text !== null
        ? { edits: [{ type: 'replace', span: now, value }] }
        : obstacleAt(now, `Its ${key} is computed or shared.`),
    ];
  });
  const lines = Object.entries(wanted).flatMap(([key, value]) => (fieldOf(configs, key) ? [] : `${key}: "${value}"`));
  if (lines.length > 0) {
    if (configs?.type === 'map') plans.push({ edits: [{ type: 'append', span: configs, lines }] });
    else if (configs || spec?.type !== 'map')
      plans.push(obstacleAt(declaration, 'Its settings are computed or shared.'));
    else {
      const nested =
        spec.layout === 'indented'
          ? [`${operator.configs}:`, ...lines.map((line) => `  ${line}`)]
          : [`${operator.configs}: { ${lines.join(', ')} }`];
      plans.push({ edits: [{ type: 'append', span: spec, lines: nested }] });
    }
  }
  return obstacleTo(repository, topic, kustomizations) ?? together(plans);
}

function obstacleTo(
  repository: Repository,
  topic: KubernetesTopic,
  kustomizations: Kustomization[],
): Planned | undefined {
  const { declaration, resource, operator, origin } = topic;
  const written = repository.text(origin.file) ?? '';
  if (origin.file.endsWith('.json')) return obstacleAt(declaration, 'Its file is JSON, which is usually generated.');
  if (isTemplate(repository, origin.file))
    return obstacleAt(declaration, 'Its file is a template, which only its own tool can render.');
  if (/(^|[\s[{,])&\w/.test(written.slice(origin.start, origin.end)))
    return obstacleAt(declaration, 'It holds a YAML anchor, which other topics may share.');
  const name = textOf(fieldOf(resource, 'metadata', 'name'));
  const takesResourceName = !fieldOf(resource, 'spec', operator.name);
  for (const { content } of kustomizations) {
    const renaming = takesResourceName && renamingIn(content);
    if (renaming) return obstacleAt(renaming, 'Kustomize may change its name.');
    const patch = ['patches', 'patchesJson6902']
      .flatMap((field) => itemsOf(fieldOf(content, field)))
      .find(({ value }) => mayPatch(value, name));
    if (patch) return obstacleAt(patch, 'A Kustomize patch changes it.');
  }
  return undefined;
}

function mayPatch(patch: Expression, name: string | undefined): boolean {
  const target = fieldOf(patch, 'target');
  if (!target) return name !== undefined && (textOf(fieldOf(patch, 'patch')) ?? '').includes(name);
  const [kind, wanted] = [textOf(fieldOf(target, 'kind')), textOf(fieldOf(target, 'name'))];
  return (kind ?? 'KafkaTopic') === 'KafkaTopic' && (wanted === name || wanted === undefined || /[*+|[(]/.test(wanted));
}
