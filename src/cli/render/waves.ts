import { join } from 'node:path';
import { sumOf } from '../../model/collections.ts';
import { figuresOf } from '../../report/migration/wave-files.ts';
import { formatCount, formatSpan, plural, someOf } from '../../text/format.ts';
import type { WavesResult } from '../../workflows/migration/waves.ts';
import { paragraphs, styled, table } from '../terminal.ts';
import { list } from './assessment.ts';

const WAVES_SHOWN = 12;

export function renderWaves({ plan, folder, manifests }: WavesResult, now: number): string {
  const { waves, leftBehind, unresolved, transactionsFoundAt: foundAt } = plan;
  const rows = waves
    .slice(0, WAVES_SHOWN)
    .map((wave) => [
      String(wave.number),
      formatCount(wave.topics.length),
      ...figuresOf(wave),
      String(wave.transactionGroups.length),
      String(wave.warnings.length + wave.unresolved.length),
      someOf(wave.teams),
    ]);
  const figures = ['wave', 'topics', 'partitions', 'retained', 'throughput', 'txn groups', 'to settle'].map(
    (title) => ({ title, align: 'right' as const }),
  );
  const others =
    waves.length > WAVES_SHOWN ? `\n  ${styled('dim', `and ${plural(waves.length - WAVES_SHOWN, 'other')}`)}` : '';
  const unused = leftBehind.filter(({ kind }) => kind === 'unused').map(({ topic }) => topic);
  const internal = leftBehind.length - unused.length;
  const left = [
    unused.length > 0 && `${plural(unused.length, 'unused topic')} (${someOf(unused)})`,
    internal > 0 && plural(internal, 'internal topic'),
  ];
  const kcp = manifests.length > 0 ? `, and ${plural(manifests.length, 'kcp manifest')} in ${join(folder, 'kcp')}` : '';
  return paragraphs(
    styled(
      'bold',
      `${plural(waves.length, 'wave')} for ${plural(
        sumOf(waves, ({ topics }) => topics.length),
        'topic',
      )}`,
    ),
    waves.length > 0 && table([...figures, { title: 'teams', maxWidth: 48 }], rows, '  ') + others,
    foundAt !== undefined && `The transaction groups were found ${formatSpan(now - foundAt)} ago.`,
    leftBehind.length > 0 && `Don't migrate: ${left.filter(Boolean).join(' and ')}.`,
    list(
      styled('yellow', 'Over a limit:'),
      waves.flatMap(({ number, warnings }) => warnings.map((warning) => `Wave ${number}: ${warning}`)),
    ),
    list('To settle first:', unresolved),
    `Wrote ${join(folder, 'runbook.md')} and ${join(folder, 'waves.yaml')}${kcp}.`,
  );
}
