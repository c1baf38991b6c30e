import type { CheckedChange, CheckReport, Location } from '../model/topic-change.ts';
import { plural, someOf } from '../text/format.ts';
import {
  clientsOf,
  editsOf,
  evidenceLines,
  OUTCOME_WORDS,
  oneLine,
  placeOf,
  reasonsOf,
  signedMoney,
  summaryOf,
  titleOf,
} from './check.ts';

/** GitHub takes 65,536 characters in a comment and 1 MiB in a step's summary. No character is less than a byte. */
export const MOST_BYTES = { comment: 65_536, summary: 1_000_000 };
const ROOM_FOR_LAST_LINE = 200;
const LONGEST_TEXT = 1500;
/** GitHub shows no more of each level for one step. */
const MOST_ANNOTATIONS = 10;

const HEADER = [
  '| Result | Change | A month | Owner | Readers | Writers | Used by | Why |',
  '| --- | --- | --: | --- | --- | --- | --- | --- |',
];

/** The gravest changes come first, so those that do not fit are the least important. */
export function checkMarkdown(report: CheckReport, mostBytes = MOST_BYTES.comment): string {
  const { outcome, blindspots, changes } = report;
  const opening = ['<!-- topicwise check -->', `### Topicwise: ${OUTCOME_WORDS[outcome].toLowerCase()}`, ''];
  const entries = [
    `${asText([summaryOf(report), ...evidenceLines(report)].join(' '))}\n`,
    ...changes.map((change, at) => [...(at === 0 ? HEADER : []), rowOf(change)].join('\n')),
  ];
  const notes = blindspots.map(
    (one) => `**Not checked:** ${asText([placeOf(one), one.detail].filter(Boolean).join(': '))}\n`,
  );
  let room = mostBytes - ROOM_FOR_LAST_LINE - Buffer.byteLength(opening.join('\n'));
  const fitting = (texts: string[], spare = 0): string[] => {
    const kept: string[] = [];
    for (const text of texts) {
      if (room - spare <= Buffer.byteLength(text)) break;
      room -= Buffer.byteLength(text) + 1;
      kept.push(text);
    }
    return kept;
  };
  const shownNotes = fitting(notes, mostBytes / 2);
  const [summary = '', ...rows] = fitting(entries);
  const left = changes.length - rows.length + notes.length - shownNotes.length;
  const closing =
    left > 0 ? ['', `${plural(left, 'more entry', 'more entries')} did not fit. \`--json\` gives them all.`] : [];
  return `${[...opening, summary, ...shownNotes, ...rows, ...closing].join('\n')}\n`;
}

function rowOf(change: CheckedChange): string {
  const cells = [
    [OUTCOME_WORDS[change.outcome]],
    [titleOf(change), editsOf(change), placeOf(change) ?? change.address],
    [signedMoney(change.monthlyDifference)],
    [change.owner ?? 'none known'],
    [clientsOf(change.readers, change)],
    [clientsOf(change.writers, change)],
    [someOf(change.usedBy, 5)],
    [[...reasonsOf(change), change.unpriced ?? ''].join(' ').trim()],
  ];
  return `| ${cells.map((lines) => lines.filter(Boolean).map(asText).join('<br>')).join(' | ')} |`;
}

/** GitHub finds mentions, references and links even in escaped text, so a zero-width space breaks those up. */
function asText(text: string): string {
  const whole = oneLine(text);
  return (whole.length > LONGEST_TEXT ? `${whole.slice(0, LONGEST_TEXT)}…` : whole)
    .replace(/[\\`*_[\]<>|~&$!#]/g, '\\$&')
    .replace(/[@#]|:(?=\S)(?!\d+$)|\bwww(?=\.)/gi, '$&&#8203;');
}

export function checkAnnotations({ changes, blindspots }: CheckReport): string[] {
  const ofChanges = (wanted: string, level: string): string[] =>
    changes
      .filter(({ outcome }) => outcome === wanted)
      .map((change) =>
        annotation(level, change, `${OUTCOME_WORDS[change.outcome]}: ${titleOf(change)}`, reasonsOf(change).join(' ')),
      );
  const ofBlindspots = blindspots.map((one) => annotation('warning', one, OUTCOME_WORDS.unchecked, one.detail));
  return [ofChanges('unsafe', 'error'), [...ofBlindspots, ...ofChanges('unchecked', 'warning')]].flatMap((lines) =>
    lines.slice(0, MOST_ANNOTATIONS),
  );
}

function annotation(level: string, { file, line }: Location, title: string, message: string): string {
  const properties = Object.entries({ file, line, title }).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`,
  );
  return `::${level} ${properties.join(',')}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}
