import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { messageOf, UsageError } from '../model/errors.ts';
import { readUserText } from './user-file.ts';

export type KeyPath = readonly PropertyKey[];

export interface UserYaml {
  document: Document;
  /** Every scalar is text. Null for an empty file. */
  content: unknown;
  /** The file and line of a key or item. For one that is missing, those of its nearest parent. */
  locate(keys: KeyPath): string;
}

/** YAML counts a lone CR as a line break, and the parser does not. */
export function userYamlText(path: string, what: string, maxBytes: number): string {
  return readUserText(path, what, maxBytes).replace(/\r(?!\n)/g, '\n');
}

/** Reads a YAML file that the user named. `what` says what it is for, as in "the settings file". */
export function readUserYaml(path: string, what: string, maxBytes: number): UserYaml {
  return parseUserYaml(userYamlText(path, what, maxBytes), path);
}

/**
 * YAML joins the lines of an unquoted value with spaces. `keepsLineBreaks` leaves them apart, so that names on lines
 * of their own, with no dashes, can be read as the list that they were meant to be.
 */
export function parseUserYaml(text: string, path: string, { keepsLineBreaks = false } = {}): UserYaml {
  const lineCounter = new LineCounter();
  // The failsafe schema keeps every scalar as text, so that a secret such as 007 or a topic named "no" stays exact.
  const options = { schema: 'failsafe', merge: true, prettyErrors: false, uniqueKeys: false, lineCounter };
  const document = parseDocument(text, options);
  const lineOf = (offset: number): string => `${path}, line ${lineCounter.linePos(offset).line}`;
  const [problem] = document.errors;
  if (problem) {
    const message = problem.code === 'MULTIPLE_DOCS' ? 'A second document starts here' : problem.message;
    throw new UsageError(`${lineOf(problem.pos[0])}: ${message}.`, adviceOn(text));
  }
  visit(document, {
    // The parser's own check compares each key with all before it, which takes quadratic time.
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) {
          throw new UsageError(
            `${lineOf(key.range?.[0] ?? 0)}: Map keys must be unique, and ${key.value} is not.`,
            'Remove one.',
          );
        }
        seen.add(key.value);
      }
    },
    Scalar(_, node) {
      if (!keepsLineBreaks || node.type !== 'PLAIN' || !node.range) return;
      const written = text.slice(node.range[0], node.range[1]);
      if (written.includes('\n'))
        node.value = written
          .split('\n')
          .map((line) => line.trim())
          .filter(Boolean)
          .join('\n');
    },
  });

  const locate = (keys: KeyPath): string => {
    if (keys.length === 0) return lineOf(document.contents?.range[0] ?? 0);
    const [parents, last] = [keys.slice(0, -1), keys.at(-1)];
    const parent = document.getIn(parents, true);
    const pair = isMap(parent) ? parent.items.find(({ key }) => isScalar(key) && key.value === last) : undefined;
    const node = pair?.key ?? (isSeq(parent) ? parent.items[Number(last)] : undefined);
    return isNode(node) && node.range ? lineOf(node.range[0]) : locate(parents);
  };
  try {
    return { document, content: document.toJS(), locate };
  } catch (error) {
    throw new UsageError(`${path}: ${messageOf(error)}.`, adviceOn(text));
  }
}

/** The parser's messages speak of its grammar, and seldom of these usual causes. */
const USUAL_SLIPS: [RegExp, string][] = [
  [/^```/, 'is a Markdown fence. Remove it'],
  [/^ *\u00a0|[:-]\u00a0/, 'has a no-break space, as text that is pasted from a web page can. Type a plain one'],
  [/[:-] (\*[-_.*]|\*$|\{[^{}:]*\}[^\s,\]}])/, 'has a glob that starts with * or {. Put it in quotes'],
];

function adviceOn(text: string): string {
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    const [, advice] = USUAL_SLIPS.find(([slip]) => slip.test(line)) ?? [];
    if (advice) return `Line ${index + 1} ${advice}.`;
  }
  return 'Correct the YAML and run again.';
}
