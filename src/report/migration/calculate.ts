import { percentile } from '../../migrate/assess/sizing.ts';
import { sumOf } from '../../model/collections.ts';

/** A blank cell is undefined, and an error such as #VALUE! is NaN. */
export type Value = number | string | boolean | undefined;
/** A reference gives the values of its cells, even if it has only one. */
type Operand = Value | Value[];

export type Content = Value | { formula: string };

const TOKEN = /"[^"]*"|(?:\w+!)?\$?[A-Z]+\$?\d+(?::\$?[A-Z]+\$?\d+)?|[A-Z]+\(|[\d.]+|[<>]=?|\S/g;
const REFERENCE = /^(?:(\w+)!)?([A-Z]+)(\d+)(?::([A-Z]+)(\d+))?$/;

function single(operand: Operand): Value {
  return Array.isArray(operand) ? operand[0] : operand;
}

function cellsOf(operand: Operand): Value[] {
  return Array.isArray(operand) ? operand : [operand];
}

function numberOf(operand: Operand): number {
  const value = single(operand) ?? 0;
  return typeof value === 'string' ? Number.NaN : Number(value);
}

function numbersIn(...operands: Operand[]): number[] {
  return operands.flat().filter((value) => typeof value === 'number');
}

const FUNCTIONS: Record<string, (...operands: Operand[]) => Value> = {
  AVERAGE: (range) => sumOf(numbersIn(range), Number) / numbersIn(range).length,
  CHOOSE: (position, ...choices) => single(choices[numberOf(position) - 1]),
  COUNT: (...operands) => numbersIn(...operands).length,
  COUNTIF: (range, wanted) => cellsOf(range).filter((value) => value === wanted).length,
  IF: (condition, then, otherwise) => single(single(condition) ? then : otherwise),
  ISNUMBER: (operand) => Number.isFinite(single(operand)),
  MATCH: (wanted, range) => cellsOf(range).indexOf(single(wanted)) + 1,
  MAX: (...operands) => numbersIn(...operands).reduce((most, value) => Math.max(most, value), 0),
  N: (operand) => numbersIn(operand)[0] ?? 0,
  PERCENTILE: (range, share) => percentile(Float64Array.from(numbersIn(range)).sort(), numberOf(share)),
  ROUND: (amount, digits) => Number(numberOf(amount).toFixed(numberOf(digits))),
  ROUNDUP: (amount, digits) => Math.ceil(numberOf(amount) * 10 ** numberOf(digits)) / 10 ** numberOf(digits),
  SUMIF: (range, wanted, amounts) =>
    sumOf(numbersIn(cellsOf(amounts).filter((_, index) => cellsOf(range)[index] === wanted)), Number),
};

const comparing =
  (holds: (order: number) => boolean) =>
  (left: Operand, right: Operand): boolean => {
    const areText = typeof single(left) === 'string' || typeof single(right) === 'string';
    return holds(areText ? Number(single(left) !== single(right)) : numberOf(left) - numberOf(right));
  };

/** From the loosest binding to the tightest. */
const OPERATORS: Record<string, (left: Operand, right: Operand) => Value>[] = [
  {
    '=': comparing((order) => order === 0),
    '<': comparing((order) => order < 0),
    '<=': comparing((order) => order <= 0),
    '>': comparing((order) => order > 0),
  },
  { '+': (left, right) => numberOf(left) + numberOf(right), '-': (left, right) => numberOf(left) - numberOf(right) },
  { '*': (left, right) => numberOf(left) * numberOf(right), '/': (left, right) => numberOf(left) / numberOf(right) },
];

/** Works out a workbook's formulas. It knows what ours use, on amounts that are never negative, and throws on the rest. */
export class Calculator {
  readonly #sheets: Map<string, Content[][]>;
  readonly #results = new Map<string, Operand>();

  constructor(sheets: Map<string, Content[][]>) {
    this.#sheets = sheets;
  }

  /** `address` is a cell's, such as `B7`. */
  valueAt(sheet: string, address: string): Value {
    return single(this.#read(sheet, address));
  }

  #read(ownSheet: string, reference: string): Operand {
    const [, sheet = ownSheet, column, row, lastColumn = column, lastRow = row] = REFERENCE.exec(reference) ?? [];
    if (!column || !lastColumn) throw new Error(`A formula holds ${reference}, which is no reference.`);
    return this.#once(`${sheet}!${column}${row}:${lastColumn}${lastRow}`, () => {
      const rows = this.#sheets.get(sheet)?.slice(Number(row) - 1, Number(lastRow)) ?? [];
      return rows
        .flatMap((cells) => cells.slice(numberOfColumn(column) - 1, numberOfColumn(lastColumn)))
        .map((content) => (typeof content === 'object' ? this.#evaluate(sheet, content.formula) : content));
    });
  }

  #evaluate(sheet: string, formula: string): Value {
    const tokens: string[] = formula.match(TOKEN) ?? [];
    let next = 0;

    const expression = (level = 0): Operand => {
      const operators = OPERATORS[level];
      if (!operators) return term(tokens[next++] ?? '');
      let result = expression(level + 1);
      for (let apply = operators[tokens[next] ?? '']; apply; apply = operators[tokens[next] ?? '']) {
        next++;
        result = apply(result, expression(level + 1));
      }
      return result;
    };

    const term = (token: string): Operand => {
      if (token.startsWith('"')) return token.slice(1, -1);
      if (/^[\d.]/.test(token)) return Number(token);
      return token.endsWith('(') ? call(token.slice(0, -1)) : this.#read(sheet, token.replaceAll('$', ''));
    };

    /** Plain brackets are a call with no name. */
    const call = (name: string): Operand => {
      const [start, operands] = [next, [expression()]];
      while (tokens[next++] === ',') operands.push(expression());
      const apply = name === '' ? single : FUNCTIONS[name];
      if (!apply || tokens[next - 1] !== ')') throw new Error(`Cannot work out ${formula}.`);
      // Every row of Workloads divides by one sum over all rows.
      return this.#once(`${sheet} ${name}(${tokens.slice(start, next).join('')}`, () =>
        apply(operands[0], ...operands.slice(1)),
      );
    };

    const result = expression();
    if (next < tokens.length) throw new Error(`Cannot work out ${formula}.`);
    return single(result);
  }

  #once(key: string, work: () => Operand): Operand {
    if (!this.#results.has(key)) this.#results.set(key, work());
    return this.#results.get(key);
  }
}

/** A is 1, and AA is 27. */
function numberOfColumn(letters: string): number {
  return [...letters].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0);
}
