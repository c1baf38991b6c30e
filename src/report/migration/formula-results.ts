import type { Blob } from 'node:buffer';
import type { Stream } from 'node:stream';
import type { Cell, Feature, Row } from 'write-excel-file/node';
import { Calculator, type Content, type Value } from './calculate.ts';

const FORMULA_CELL = /<c r="(\w+)"([^>]*)>(<f>[^<]*<\/f>)/g;

/** Stores each formula's result beside it, for previewers and libraries, which calculate nothing. */
export function formulaResults(sheets: { sheet: string; data: Row[] }[]): Feature<Stream | Buffer | Blob> {
  const calculator = new Calculator(
    new Map(sheets.map(({ sheet, data }) => [sheet, data.map((row) => row.map(contentOf))])),
  );
  const withResults = (xml: string, sheet: string): string =>
    xml.replace(FORMULA_CELL, (_, address: string, attributes: string, formula: string) =>
      cellWith(`r="${address}"${attributes}`, formula, calculator.valueAt(sheet, address)),
    );
  return {
    files: {
      transform: {
        'xl/worksheets/sheet{id}.xml': {
          transform: (xml, _options, { sheetIndex }) => withResults(xml, sheets[sheetIndex]?.sheet ?? ''),
        },
        // A spreadsheet program is still to show its own results.
        'xl/workbook.xml': {
          transformElementAttributes: (tag, attributes) => (tag === 'calcPr' ? { fullCalcOnLoad: 1 } : attributes),
        },
      },
    },
  };
}

function contentOf(cell: Cell): Content {
  if (cell === null || typeof cell !== 'object' || !('value' in cell)) return undefined;
  return cell.type === 'Formula' ? { formula: String(cell.value) } : (cell.value as Value);
}

/** The text that a formula gives is one of our own words, so it needs no escaping. */
function cellWith(attributes: string, formula: string, result: Value): string {
  if (typeof result === 'string') return `<c ${attributes} t="str">${formula}<v>${result}</v>`;
  return `<c ${attributes}>${formula}${Number.isFinite(result) ? `<v>${result}</v>` : ''}`;
}
