/** Follows a source connector's names through its transforms. */

import { wholeMatcher, withinMatchTime } from '../topic-index.ts';
import { ANY, type Config, isVague, itemsOf, type Output } from './config.ts';

const GROUP = /\$\{[^{}]*\}|\$\d+/g;
/** A transform of such a name that is not one of those below takes the topic from the record. */
const MAY_ROUTE = /Rout(er|ing|e)|Topic|TimescaleDb/;
const NEVER_ROUTES = /PartitionRouting|TopicNameMatches/;
/** Each router with a predicate can double the names. */
const MOST_NAMES = 20_000;

export interface Routed {
  /** The names that a router changes. A topic of such a name may be left from before the router. */
  earlier: Output[];
  final: Output[];
}

export function throughRouters(outputs: Output[], config: Config): Routed {
  const routed: Routed = { earlier: [], final: outputs };
  for (const alias of itemsOf(config.get('transforms'))) {
    const step = stepOf(`transforms.${alias}`, config, routed.final);
    const passesAll = config.has(`transforms.${alias}.predicate`);
    const kept = passesAll ? routed.final : routed.final.filter((output) => !step.changed.has(output));
    routed.earlier = routed.earlier.concat([...step.changed]);
    routed.final = [...new Map([...kept, ...step.made].map((output) => [output.name, output])).values()];
    if (routed.final.length > MOST_NAMES) return { ...routed, final: [{ key: 'transforms', name: ANY }] };
  }
  return routed;
}

interface Step {
  changed: Set<Output>;
  made: Output[];
}

function stepOf(transform: string, config: Config, outputs: Output[]): Step {
  const setting = (key: string): string | undefined => config.get(`${transform}.${key}`);
  const type = setting('type') ?? '';
  const adding = (key: string, name: string): Step => ({
    changed: new Set(),
    made: [{ key: `${transform}.${key}`, name }],
  });
  if (type.endsWith('EventRouter')) {
    const replacement = setting('route.topic.replacement') ?? `outbox.event.${ANY}`;
    return adding('type', replacement.replace(GROUP, ANY));
  }
  if (type.endsWith('TimestampRouter')) {
    const format = setting('topic.format') ?? `\${topic}-${ANY}`;
    const made = outputs.map(({ name }) => ({
      key: `${transform}.topic.format`,
      name: format.replaceAll(`\${topic}`, () => name).replace(GROUP, ANY),
    }));
    return { changed: new Set(outputs), made };
  }
  for (const start of ['', 'topic.']) {
    const [pattern, replacement] = [setting(`${start}regex`), setting(`${start}replacement`)];
    if (pattern === undefined || replacement === undefined || !/Rout/.test(type)) continue;
    return regexStep(outputs, `${transform}.${start}replacement`, pattern, replacement);
  }
  const mayRoute = MAY_ROUTE.test(type) && !NEVER_ROUTES.test(type);
  if (type.endsWith('TimescaleDb')) return adding('type', `${setting('target.topic.prefix') ?? 'timescaledb'}.${ANY}`);
  return mayRoute ? adding('type', ANY) : { changed: new Set(), made: [] };
}

function regexStep(outputs: Output[], key: string, pattern: string, replacement: string): Step {
  const anyResult = { key, name: replacement.replace(GROUP, ANY) };
  try {
    const regex = wholeMatcher(pattern);
    const matches = withinMatchTime(() => outputs.map(({ name }) => regex.exec(name)));
    const made = matches.flatMap((match) => (match ? [{ key, name: replaced(replacement, match) }] : []));
    // A pattern that wants more than an unknown part offers may still match the real name.
    const mayMatchMore = outputs.some(({ name }, at) => !matches[at] && name.includes(ANY));
    // One that only counts the parts of a name has shown what it does on those that it matched.
    const isExplained = made.length > 0 && isVague(anyResult.name) && !/[a-z]{2}/i.test(pattern);
    return {
      changed: new Set(outputs.filter((_, at) => matches[at])),
      made: (mayMatchMore && !isExplained) || made.length === 0 ? [...made, anyResult] : made,
    };
  } catch {
    return { changed: new Set(), made: [anyResult] };
  }
}

/** A group that cuts an unknown part in two is unknown itself. */
function replaced(replacement: string, match: RegExpExecArray): string {
  return replacement.replace(GROUP, (group) => {
    const text = (group.startsWith('${') ? match.groups?.[group.slice(2, -1)] : match[Number(group.slice(1))]) ?? '';
    const isCut = match[0].includes(ANY) && /zq|qz|^z$/.test(text.replaceAll(ANY, ''));
    return isCut ? ANY : text;
  });
}
