interface Line {
  written: string;
  /** What stands before the `=` of an assignment that ends on this line, or else before the comment. */
  lead: string;
  assignment: string | undefined;
  comment: string | undefined;
  ending: string;
}

const STRING = /"(?:[^"\\]|\\.)*"/g;

/**
 * Lines up the `=` signs and the trailing comments of neighbouring lines, as `terraform fmt` does, so that an edit
 * does not fail a format check. A file that was not lined up before is left as it is.
 */
export function keepingAlignment(before: string, after: string): string {
  return aligned(before) === before ? aligned(after) : after;
}

function aligned(text: string): string {
  const lines = linesOf(text);
  const padded = (has: (line: Line) => boolean, partOf: (line: Line, at: number) => string): string[] => {
    const parts = lines.map(partOf);
    for (let from = 0, to = 0; from < lines.length; from = ++to) {
      while (to < lines.length && has(lines[to] as Line)) to++;
      const width = parts.slice(from, to).reduce((most, part) => Math.max(most, part.length), 0);
      for (let at = from; at < to; at++) parts[at] = parts[at]?.padEnd(width + 1) ?? '';
    }
    return parts;
  };
  const leads = padded(
    ({ assignment }) => assignment !== undefined,
    ({ lead }) => lead,
  );
  const codes = padded(
    ({ comment }) => comment !== undefined,
    ({ assignment = '' }, at) => leads[at] + assignment,
  );
  return lines
    .map(({ written, assignment, comment, ending }, at) =>
      assignment === undefined && comment === undefined ? written : codes[at] + (comment ?? '') + ending,
    )
    .join('');
}

function linesOf(text: string): Line[] {
  let closing: RegExp | undefined;
  return text.split(/(?<=\n)/).map((written) => {
    const body = written.replace(/\r?\n$/, '');
    const line: Line = {
      written,
      lead: body,
      assignment: undefined,
      comment: undefined,
      ending: written.slice(body.length),
    };
    if (closing) {
      if (closing.test(body)) closing = undefined;
      return line;
    }
    const masked = body.replace(STRING, (string) => '_'.repeat(string.length));
    const commentAt = masked.search(/#|\/\//);
    const code = (commentAt < 0 ? masked : masked.slice(0, commentAt)).trimEnd();
    const heredoc = /<<-?(\w+)$/.exec(code)?.[1];
    if (heredoc) closing = new RegExp(`^\\s*${heredoc}\\s*$`);
    else if (/\/\*(?!.*\*\/)/.test(code)) closing = /\*\//;
    if (code.trim() === '') return line;
    const equalsAt = code.search(/(?<![=!<>])=(?![=>])/);
    const count = (brackets: RegExp): number => code.slice(equalsAt).match(brackets)?.length ?? 0;
    const assigns = equalsAt >= 0 && count(/[[{(]/g) <= count(/[\]})]/g);
    return {
      ...line,
      lead: body.slice(0, assigns ? equalsAt : code.length).trimEnd(),
      assignment: assigns ? body.slice(equalsAt, code.length) : undefined,
      comment: commentAt < 0 ? undefined : body.slice(commentAt),
    };
  });
}
