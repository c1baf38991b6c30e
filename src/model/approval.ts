/** An item that a person chose for a change, with what they knew about it then. */
export interface Approval {
  name: string;
  /** From the row, where the list has that column. */
  clusterId: string | undefined;
  /** When the row was scanned, or else when its file was saved. Undefined for a name on the command line. */
  listedAt: number | undefined;
  /** The row's cells that are not blank, by lower-case column name. Empty unless it came from a CSV. */
  cells: ReadonlyMap<string, string>;
}

export function approvalByName(name: string): Approval {
  return { name, clusterId: undefined, listedAt: undefined, cells: new Map() };
}

/** Undefined where the cell is blank, or a spreadsheet has rounded it to something like 1.2E+11. */
export function wholeNumberIn({ cells }: Approval, column: string): number | undefined {
  const digits = /^(\d+)(?:[.,]00?)?$/.exec(cells.get(column) ?? '')?.[1];
  return digits === undefined ? undefined : Number(digits);
}
