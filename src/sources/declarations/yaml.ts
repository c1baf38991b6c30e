import { isMap, isNode, isPair, isScalar, isSeq, LineCounter, parseAllDocuments } from 'yaml';
import type { Collection, Expression, Parsed, Span, YamlDocument } from '../../model/syntax.ts';

const TEMPLATE_ACTION = /\{\{[^{}]*\}\}|\$\{[^{}]*\}|\{%[^{}]*%\}/g;
/** Stands for each character of a template's action, so that every position stays as it is. */
const COMPUTED = '\ue000';

/** YAML, and so JSON too. What a template computes is read as unknown, where YAML would take it for a map. */
export function parseYaml(file: string, text: string): Parsed<YamlDocument[]> {
  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(withoutTemplates(text), { lineCounter, schema: 'failsafe', uniqueKeys: false });
  const spanOf = (start: number, end: number): Span => ({ file, line: lineCounter.linePos(start).line, start, end });

  function converted(node: unknown, near: number): Expression {
    const [start = near, end = near] = (isNode(node) && node.range) || [];
    const span = spanOf(start, end);
    if (node === null) return { type: 'literal', text: null, ...span };
    if (isScalar(node) && !String(node.value).includes(COMPUTED)) {
      const isNull = node.type === 'PLAIN' && /^(null|~|)$/.test(String(node.value ?? ''));
      return { type: 'literal', text: isNull ? null : String(node.value), ...span };
    }
    if (!isMap(node) && !isSeq(node)) return { type: 'call', name: '', args: [], ...span };
    const layout = node.flow ? 'brackets' : 'indented';
    const within: Collection = { type: isMap(node) ? 'map' : 'list', layout, items: [], ...span };
    for (const item of node.items) {
      const key = isPair(item) ? converted(item.key, start) : undefined;
      const value = converted(isPair(item) ? item.value : item, key?.end ?? start);
      const from = key?.start ?? (node.flow ? value.start : text.lastIndexOf('-', value.start - 1));
      within.items.push({ key, value, within, ...spanOf(from, value.end) });
    }
    // The library's range runs on over the comments that follow.
    if (!node.flow) within.end = within.items.at(-1)?.end ?? end;
    return within;
  }

  const [error] = documents.flatMap(({ errors }) => errors);
  return {
    content: documents.map(({ contents, range }) => {
      const content = converted(contents, range[0]);
      return { content, ...spanOf(content.start, content.end) };
    }),
    brokenAt: error && lineCounter.linePos(error.pos[0]).line,
  };
}

function withoutTemplates(text: string): string {
  return text
    .replace(TEMPLATE_ACTION, (action) => action.replace(/[^\r\n]/g, COMPUTED))
    .replace(/^[ \t]*\ue000[\ue000 \t]*$/gm, (line) => ' '.repeat(line.length));
}
