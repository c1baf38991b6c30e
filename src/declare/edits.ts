import { groupBy } from '../model/collections.ts';
import type { Obstacle } from '../model/declaration.ts';
import { type Body, type Collection, type Item, isHcl, type Literal, type Span } from '../model/syntax.ts';

export type Edit =
  | { type: 'remove'; span: Span }
  | { type: 'remove item'; span: Item }
  | { type: 'remove document'; span: Span }
  | { type: 'replace'; span: Literal; value: string }
  /** `lines` are written in the syntax of the file, with no indentation of their own. */
  | { type: 'append'; span: Collection | Body; lines: string[] };

export type Planned = { edits: Edit[] } | { obstacle: Obstacle };

interface Splice {
  start: number;
  end: number;
  text: string;
}

export function obstacleAt({ file, line }: Pick<Obstacle, 'file' | 'line'>, reason: string): { obstacle: Obstacle } {
  return { obstacle: { file, line, reason } };
}

/** All the edits, or the first obstacle. */
export function together(plans: Planned[]): Planned {
  return (
    plans.find((plan) => 'obstacle' in plan) ?? { edits: plans.flatMap((plan) => ('edits' in plan ? plan.edits : [])) }
  );
}

/** The file's text after the edits, or undefined where it is to go. No character outside an edit changes. */
export function applyEdits(text: string, edits: Edit[]): string | undefined {
  const items = edits.flatMap((edit) => (edit.type === 'remove item' ? edit.span : []));
  const splices = [
    ...[...groupBy(items, ({ within }) => within)].flatMap(([within, gone]) =>
      itemRemovals(text, within, new Set(gone)),
    ),
    ...edits.flatMap((edit) => splicesOf(text, edit)),
  ].sort((a, b) => a.start - b.start || b.end - a.end);
  const parts: string[] = [];
  let kept = 0;
  for (const { start, end, text: inserted } of splices) {
    if (start >= kept) parts.push(text.slice(kept, start), inserted);
    kept = Math.max(kept, end);
  }
  const result = parts.join('') + text.slice(kept);
  const isSpent =
    edits.some(({ type }) => type === 'remove document') && result.replace(/^\s*(#|---).*/gm, '').trim() === '';
  return isSpent ? undefined : result;
}

function splicesOf(text: string, edit: Edit): Splice[] {
  switch (edit.type) {
    case 'remove':
      return [withBlankLine(text, removal(text, edit.span))];
    case 'remove document':
      return documentRemoval(text, edit.span);
    case 'replace': {
      const quote =
        /["']/.exec(text[edit.span.start] ?? '')?.[0] ??
        (isBare(text.slice(edit.span.start, edit.span.end), edit.value) ? '' : '"');
      return [{ ...edit.span, text: quote + edit.value + quote }];
    }
    case 'append':
      return [appending(text, edit.span, edit.lines)];
    case 'remove item':
      return [];
  }
}

/** A number may stand for a number without quotes, and a word for a word. */
function isBare(before: string, after: string): boolean {
  return [/^-?\d+$/, /^[a-z]+$/].some((form) => form.test(before) && form.test(after));
}

function lineStartOf(text: string, at: number): number {
  return at === 0 ? 0 : Math.max(text.lastIndexOf('\n', at - 1) + 1, text.startsWith('\ufeff') ? 1 : 0);
}

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  const sticky = new RegExp(pattern, 'y');
  sticky.lastIndex = at;
  return sticky.exec(text)?.[0];
}

function startsLine(text: string, at: number): boolean {
  return /^[ \t]*$/.test(text.slice(lineStartOf(text, at), at));
}

/** The rest of a line that holds at most a comma and a comment. */
function restOfLine(text: string, at: number): string | undefined {
  return matchAt(/[ \t]*,?[ \t]*((#|\/\/)[^\n]*)?(\r?\n|$)/, text, at);
}

/** Whole lines where it has them to itself, with the comment at their end. */
function removal(text: string, { start, end }: Pick<Span, 'start' | 'end'>): Splice {
  const rest = text[end - 1] === '\n' ? '' : restOfLine(text, end);
  if (startsLine(text, start) && rest !== undefined)
    return { start: lineStartOf(text, start), end: end + rest.length, text: '' };
  return { start, end: end + (matchAt(/[ \t]*,[ \t]*/, text, end)?.length ?? 0), text: '' };
}

/** One of the two blank lines that would meet. After a comment it stays, so that the comment joins no other block. */
function withBlankLine(text: string, splice: Splice): Splice {
  const above = text.slice(lineStartOf(text, Math.max(splice.start - 1, 0)), splice.start);
  if (above.trim() !== '') return splice;
  if (splice.end === text.length) return { ...splice, start: splice.start - above.replace('\ufeff', '').length };
  return { ...splice, end: splice.end + (matchAt(/[ \t]*\r?\n/, text, splice.end)?.length ?? 0) };
}

function documentRemoval(text: string, span: Span): Splice[] {
  const content = removal(text, span);
  const markerAfter = matchAt(/\s*---[ \t]*\r?\n/, text, content.end);
  const before = text.slice(lineStartOf(text, Math.max(content.start - 1, 0)), content.start);
  if (/^---\s*$/.test(before)) return [{ ...content, start: content.start - before.length }];
  return [{ ...content, end: content.end + (markerAfter?.length ?? 0) }];
}

/** JSON allows no comma after its last item, so the item that becomes the last one loses its own. */
function itemRemovals(text: string, { items }: Collection, gone: Set<Item>): Splice[] {
  const commaAfter = (item: Item | undefined): string | undefined => item && matchAt(/[ \t]*,/, text, item.end);
  const lastKept = items.findLast((item) => !gone.has(item));
  const comma = lastKept !== items.at(-1) && !commaAfter(items.at(-1)) ? commaAfter(lastKept) : undefined;
  const splices = [...gone].map((item) => removal(text, item));
  if (!lastKept || !comma) return splices;
  const spaces =
    restOfLine(text, lastKept.end) === undefined ? matchAt(/[ \t]*/, text, lastKept.end + comma.length) : '';
  return [...splices, { start: lastKept.end, end: lastKept.end + comma.length + (spaces?.length ?? 0), text: '' }];
}

/** Between brackets it goes first, where no other entry needs a comma added. */
function appending(text: string, within: Collection | Body, lines: string[]): Splice {
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const indentAt = (at: number): string => matchAt(/[ \t]*/, text, lineStartOf(text, at)) ?? '';
  const insert = (at: number, inserted: string): Splice => ({ start: at, end: at, text: inserted });
  const onLines = (indent: string, ending = ''): string =>
    lines.map((line) => `${indent}${line}${ending}${lineEnd}`).join('');
  if (!('items' in within)) return insert(lineStartOf(text, within.end - 1), onLines(`${indentAt(within.start)}  `));
  const [first] = within.items;
  if (!first) return insert(within.start + 1, ` ${lines.join(', ')} `);
  if (within.layout === 'indented') {
    const indent = ' '.repeat(first.start - lineStartOf(text, first.start));
    const rest = text[within.end - 1] === '\n' ? '' : (restOfLine(text, within.end) ?? '');
    const at = within.end + rest.length;
    return insert(at, (text[at - 1] === '\n' ? '' : lineEnd) + onLines(indent));
  }
  if (!startsLine(text, first.start)) return insert(first.start, lines.map((line) => `${line}, `).join(''));
  // Right after the bracket's line, so that no comment is parted from the entry below it.
  const usesCommas = !isHcl(within.file) || matchAt(/[ \t]*,/, text, first.end);
  return insert(text.indexOf('\n', within.start) + 1, onLines(indentAt(first.start), usesCommas ? ',' : ''));
}
