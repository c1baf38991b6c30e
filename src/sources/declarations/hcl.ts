import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { Language, type Node, Parser } from 'web-tree-sitter';
import type { Block, Body, Collection, Expression, Parsed, Span } from '../../model/syntax.ts';

export type HclParser = (file: string, text: string) => Parsed<Body>;

/** Most values look like this, and crossing into WebAssembly for each of their nodes is what takes the time. */
const PLAIN_LITERAL = /^(?:"([^"\\$%\n]*)"|(-?\d+|true|false))$/;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const PUNCTUATION = /^(comment|\w+_(start|end)|heredoc_identifier)$/;

let loading: Promise<HclParser> | undefined;

export function loadHclParser(): Promise<HclParser> {
  loading ??= load();
  return loading;
}

async function load(): Promise<HclParser> {
  // package.json maps `#wasm/` to the copies that the build makes, so the source and the bundle both find them.
  const wasm = (name: string): Promise<Buffer> =>
    readFile(createRequire(import.meta.url).resolve(`#wasm/${name}.wasm`));
  await Parser.init({ wasmBinary: await wasm('web-tree-sitter') });
  const parser = new Parser().setLanguage(await Language.load(await wasm('tree-sitter-hcl')));
  return (file, text) => {
    const tree = parser.parse(text);
    if (!tree) throw new Error(`The HCL parser gave up on ${file}.`);
    try {
      const { rootNode } = tree;
      return { content: new Converter(file, text).body(rootNode), brokenAt: firstBrokenLine(rootNode) };
    } finally {
      tree.delete();
    }
  };
}

function firstBrokenLine(node: Node): number | undefined {
  if (!node.hasError) return undefined;
  const inner = node.children.find((child) => child.hasError);
  return (inner && firstBrokenLine(inner)) ?? node.startPosition.row + 1;
}

function childrenOf(node: Node | undefined): Node[] {
  return node?.namedChildren.filter(({ type }) => !PUNCTUATION.test(type)) ?? [];
}

function unescaped(text: string): string {
  return text.replace(
    /\\u(\w{4})|\\U(\w{8})|\\(.)|([$%])\4\{/g,
    (_, short?: string, long?: string, char?: string, sign?: string) => {
      if (sign) return `${sign}{`;
      if (char) return ESCAPES[char] ?? char;
      const code = Number.parseInt(short ?? long ?? '', 16);
      return code <= 0x10ffff ? String.fromCodePoint(code) : '\ufffd';
    },
  );
}

class Converter {
  readonly #file: string;
  readonly #text: string;

  constructor(file: string, text: string) {
    this.#file = file;
    this.#text = text;
  }

  /** Of a file or a block. */
  body(node: Node): Body {
    const [attributes, blocks] = [new Map<string, Expression>(), [] as Block[]];
    for (const child of node.namedChildren.find(({ type }) => type === 'body')?.namedChildren ?? []) {
      if (child.type === 'block') blocks.push(this.#block(child));
      if (child.type !== 'attribute') continue;
      const [name, value] = childrenOf(child);
      if (name && value) attributes.set(this.#textOf(name), this.#expression(value));
    }
    return { ...this.#span(node), attributes, blocks };
  }

  #block(node: Node): Block {
    const [keyword = '', ...labels] = childrenOf(node)
      .filter(({ type }) => type !== 'body')
      .map((label) => this.#textOf(label).replace(/^"(.*)"$/, '$1'));
    return { ...this.body(node), keyword, labels };
  }

  #span(first: Node, last: Node = first): Span {
    return { file: this.#file, line: first.startPosition.row + 1, start: first.startIndex, end: last.endIndex };
  }

  #textOf({ startIndex, endIndex }: Node): string {
    return this.#text.slice(startIndex, endIndex);
  }

  #expression(node: Node): Expression {
    const span = this.#span(node);
    const plain = PLAIN_LITERAL.exec(this.#text.slice(span.start, span.end));
    if (plain) return { type: 'literal', text: plain[1] ?? plain[2] ?? '', ...span };
    const children = childrenOf(node);
    const call = (name: string, args: Node[]): Expression => ({
      type: 'call',
      name,
      args: args.map((arg) => this.#expression(arg)),
      ...span,
    });
    switch (node.type) {
      case 'variable_expr':
        return { type: 'reference', root: this.#textOf(node), steps: [], ...span };
      case 'null_lit':
        return { type: 'literal', text: null, ...span };
      case 'numeric_lit':
        return { type: 'literal', text: this.#textOf(node), ...span };
      case 'string_lit':
        return { type: 'literal', text: unescaped(this.#textOf(node).slice(1, -1)), ...span };
      case 'quoted_template':
        return this.#template(span, children);
      case 'tuple':
      case 'object':
        return this.#collection(span, node.type === 'tuple' ? 'list' : 'map', children);
      case 'function_call':
        return call(children[0] ? this.#textOf(children[0]) : '', childrenOf(children[1]));
      case 'conditional':
        return call('?', children);
      case 'unary_operation':
        return { type: 'call', name: `${this.#text[span.start]}x`, args: [this.#term(span, children)], ...span };
      case 'binary_operation':
        return this.#binary(node);
      case 'for_tuple_expr':
      case 'for_object_expr':
        return this.#loop(span, children);
      case 'expression':
      case 'literal_value':
      case 'collection_value':
      case 'template_expr':
      case 'template_interpolation':
      case 'for_expr':
      case 'operation':
        return this.#term(span, children);
      default:
        return call('', children);
    }
  }

  /** The grammar gives an operand and the steps that follow it as siblings. */
  #term(span: Span, [first, ...rest]: Node[]): Expression {
    if (!first) return { type: 'call', name: '', args: [], ...span };
    const root = this.#expression(first);
    const steps = rest.map((step) => this.#step(step));
    if (root.type === 'reference' && first.type === 'variable_expr') return { ...root, steps, ...span };
    if (steps.length > 0) return { type: 'reference', root, steps, ...span };
    // A name in brackets is a reference, where a bare one may be a key.
    return root.type === 'reference' && root.steps.length === 0 ? { type: 'reference', root, steps, ...span } : root;
  }

  #step(node: Node): string | Expression {
    const text = this.#textOf(node);
    if (text.startsWith('.') && node.type !== 'splat') return text.slice(1).trim();
    const [index] = node.type === 'index' ? childrenOf(childrenOf(node)[0]) : [];
    return index ? this.#expression(index) : { type: 'call', name: '', args: [], ...this.#span(node) };
  }

  #binary(node: Node): Expression {
    const parts = node.children.filter(({ type }) => type !== 'comment');
    const at = parts.findIndex(({ type }) => /^[-+*/%<>=!&|]+$/.test(type));
    const args = [parts.slice(0, at), parts.slice(at + 1)].map((side) =>
      this.#term(
        this.#span(side[0] ?? node, side.at(-1)),
        side.filter(({ isNamed }) => isNamed),
      ),
    );
    return { type: 'call', name: parts[at]?.type ?? '', args, ...this.#span(node) };
  }

  /** The text is cut from the source, since the grammar leaves spaces out of its literal parts. */
  #template(span: Span, children: Node[]): Expression {
    const args: Expression[] = [];
    let from = span.start + 1;
    const textUpTo = (end: number): void => {
      args.push({ ...span, type: 'literal', text: unescaped(this.#text.slice(from, end)), start: from, end });
    };
    for (const child of children.filter(({ type }) => type !== 'template_literal')) {
      textUpTo(this.#text.indexOf('{', child.startIndex) - 1);
      args.push(this.#expression(child));
      from = child.endIndex;
    }
    textUpTo(span.end - 1);
    return { type: 'call', name: '"', args, ...span };
  }

  #collection(span: Span, type: Collection['type'], children: Node[]): Collection {
    const within: Collection = { type, layout: 'brackets', items: [], ...span };
    for (const child of children) {
      const [key, value] = type === 'map' ? childrenOf(child) : [undefined, child];
      if (!value) continue;
      within.items.push({ key: key && this.#key(key), value: this.#expression(value), within, ...this.#span(child) });
    }
    return within;
  }

  #key(node: Node): Expression {
    const text = this.#textOf(node);
    return /^[\w-]+$/.test(text) ? { type: 'literal', text, ...this.#span(node) } : this.#expression(node);
  }

  #loop(span: Span, [intro, ...rest]: Node[]): Expression {
    const opening = childrenOf(intro);
    const [over] = opening.splice(-1).map((node) => this.#expression(node));
    const results = rest.filter(({ type }) => type === 'expression').map((node) => this.#expression(node));
    const [condition] = childrenOf(rest.find(({ type }) => type === 'for_cond')).map((node) => this.#expression(node));
    const value = results.at(-1);
    if (!over || !value || rest.some(({ type }) => type === 'ellipsis'))
      return { type: 'call', name: '', args: [...(over ? [over] : []), ...results], ...span };
    const names = opening.map((name) => this.#textOf(name));
    return { type: 'for', names, over, key: results.at(-2), value, condition, ...span };
  }
}
