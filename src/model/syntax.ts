/** HCL, YAML and JSON as one tree, in which every node knows the characters that it was read from. */

export interface Span {
  /** An absolute path. */
  file: string;
  line: number;
  /** In UTF-16 units of the file's text, a byte order mark included. */
  start: number;
  end: number;
}

/** Numbers stay text, so that none is rounded. */
export interface Literal extends Span {
  type: 'literal';
  text: string | null;
}

export interface Item extends Span {
  key: Expression | undefined;
  value: Expression;
  within: Collection;
}

export interface Collection extends Span {
  type: 'list' | 'map';
  /** Between brackets, or by indentation as in YAML. */
  layout: 'brackets' | 'indented';
  items: Item[];
}

export interface Reference extends Span {
  type: 'reference';
  /** A name such as `var`, or the expression that the steps start from. */
  root: string | Expression;
  steps: (string | Expression)[];
}

/** A function, an operator, `?` for a condition, `"` for a template, or an empty name for what is not understood. */
export interface Call extends Span {
  type: 'call';
  name: string;
  args: Expression[];
}

export interface Loop extends Span {
  type: 'for';
  /** The value's name, after the key's if there is one. */
  names: string[];
  over: Expression;
  key: Expression | undefined;
  value: Expression;
  condition: Expression | undefined;
}

export type Expression = Literal | Collection | Reference | Call | Loop;

export interface Body extends Span {
  attributes: Map<string, Expression>;
  blocks: Block[];
}

export interface Block extends Body {
  keyword: string;
  labels: string[];
}

/** One of the documents of a YAML file. */
export interface YamlDocument extends Span {
  content: Expression;
}

export interface Parsed<T> {
  /** As far as it could be read. */
  content: T;
  /** The first line that could not be read. */
  brokenAt: number | undefined;
}

/** The files in which topics are declared. Paths are absolute. */
export interface Repository {
  /** The files of a folder, in order. */
  filesIn(folder: string): string[];
  /** The folder and all below it, but for hidden ones and installed packages. */
  foldersFrom(folder: string): string[];
  /** Undefined where there is no such file. */
  text(file: string): string | undefined;
  hcl(file: string): Parsed<Body>;
  yaml(file: string): Parsed<YamlDocument[]>;
  /** It is a symbolic link, or another path links to it. */
  isLinked(file: string): boolean;
  /** The same files with these texts in their place. Undefined deletes a file. */
  edited(texts: ReadonlyMap<string, string | undefined>): Repository;
}

export function isHcl(file: string): boolean {
  return /\.tf(vars)?$/.test(file);
}

export function encloses(outer: Span, inner: Span): boolean {
  return outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}

export function textOf(expression: Expression | undefined): string | undefined {
  return expression?.type === 'literal' ? (expression.text ?? undefined) : undefined;
}

/** The value at a path of literal keys. */
export function fieldOf(expression: Expression | undefined, ...path: string[]): Expression | undefined {
  return path.reduce(
    (node, name) => (node?.type === 'map' ? node.items.find(({ key }) => textOf(key) === name)?.value : undefined),
    expression,
  );
}

export function itemsOf(expression: Expression | undefined): Item[] {
  return expression?.type === 'list' || expression?.type === 'map' ? expression.items : [];
}

export function partsOf(expression: Expression): Expression[] {
  const present = (parts: (Expression | string | undefined)[]): Expression[] =>
    parts.filter((part) => typeof part === 'object');
  switch (expression.type) {
    case 'literal':
      return [];
    case 'list':
    case 'map':
      return present(expression.items.flatMap(({ key, value }) => [key, value]));
    case 'reference':
      return present([expression.root, ...expression.steps]);
    case 'call':
      return expression.args;
    case 'for':
      return present([expression.over, expression.key, expression.value, expression.condition]);
  }
}
