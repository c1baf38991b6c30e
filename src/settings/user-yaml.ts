import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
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
  const lineCounter = new LineCounter();
  // The failsafe schema keeps every scalar as text, so that a secret such as 007 or a topic named "no" stays exact.
  const options = { schema: 'failsafe', merge: true, prettyErrors: false, lineCounter };
  const document = parseDocument(userYamlText(path, what, maxBytes), options);
  const lineOf = (offset: number): string => `${path}, line ${lineCounter.linePos(offset).line}`;
  const [problem] = document.errors;
  if (problem) {
    const message = problem.code === 'MULTIPLE_DOCS' ? 'A second document starts here' : problem.message;
    throw new UsageError(`${lineOf(problem.pos[0])}: ${message}.`, 'Correct the YAML and run again.');
  }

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
    throw new UsageError(`${path}: ${messageOf(error)}.`, 'Correct the YAML and run again.');
  }
}
