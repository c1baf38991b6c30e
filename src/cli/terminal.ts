import { stripVTControlCharacters, styleText } from 'node:util';

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'blue' | 'cyan';

/** Control characters other than a line break, and the marks that reverse text. */
const UNPRINTABLE = /[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the codes that `styled` writes
const OWN_STYLES = /(\x1b\[(?:1|2|22|3[1236]|39)m)/;

function usesColour(): boolean {
  return process.stdout.isTTY && process.stdout.hasColors();
}

/** Colour on a terminal only. */
export function styled(style: Style, text: string): string {
  return usesColour() ? styleText(style, text) : text;
}

/** Names come from clusters, and must not be able to move the cursor or retitle the window. */
export function printable(text: string): string {
  const parts = usesColour() ? text.split(OWN_STYLES) : [text];
  return parts.map((part, index) => (index % 2 === 1 ? part : part.replace(UNPRINTABLE, '\ufffd'))).join('');
}

export function widthOf(text: string): number {
  return (text.includes('\x1b') ? stripVTControlCharacters(text) : text).length;
}

export interface TableColumn {
  title: string;
  align?: 'right';
  /** Longer cells are cut short. */
  maxWidth?: number;
}

/** Aligned columns under a dim header, which is left out where no column has a title. */
export function table(columns: TableColumn[], rows: string[][], indent = ''): string {
  const header = columns.some(({ title }) => title !== '') ? [columns.map(({ title }) => styled('dim', title))] : [];
  const cells = [...header, ...rows].map((row) =>
    columns.map(({ maxWidth = Number.POSITIVE_INFINITY }, index) => {
      const cell = (row[index] ?? '').replaceAll('\n', ' ');
      return widthOf(cell) > maxWidth ? `${stripVTControlCharacters(cell).slice(0, maxWidth - 1)}…` : cell;
    }),
  );
  const widths = columns.map((_, index) => cells.reduce((most, row) => Math.max(most, widthOf(row[index] ?? '')), 0));
  const padded = (cell: string, index: number): string => {
    const padding = ' '.repeat((widths[index] ?? 0) - widthOf(cell));
    return columns[index]?.align === 'right' ? padding + cell : cell + padding;
  };
  return cells.map((row) => (indent + row.map(padded).join('  ')).trimEnd()).join('\n');
}

/** On a terminal, breaks long lines between words, and goes on under the start of their last column. */
export function wrapped(text: string, columns = process.stdout.columns): string {
  if (!columns) return text;
  const wrap = (line: string): string => {
    const lead = /^.* {2}/.exec(line)?.[0] ?? '';
    const indent = ' '.repeat(Math.min(widthOf(lead), columns / 2));
    let used = widthOf(lead);
    const words = line
      .slice(lead.length)
      .split(' ')
      .map((word, index) => {
        const gap = index === 0 ? '' : used + 1 + widthOf(word) > columns ? `\n${indent}` : ' ';
        used = (gap.startsWith('\n') ? indent.length : used + gap.length) + widthOf(word);
        return gap + word;
      });
    return lead + words.join('');
  };
  return text.split('\n').map(wrap).join('\n');
}

/** Joins the parts that are not empty, with a blank line between them. */
export function paragraphs(...parts: (string | undefined | false)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
