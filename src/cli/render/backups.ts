import type { KeptBackup } from '../../model/backup.ts';
import { sumOf } from '../../model/collections.ts';
import type { NameOf } from '../../model/place-names.ts';
import { isoTime } from '../../model/time.ts';
import { formatBytes, formatCount, plural } from '../../text/format.ts';
import { paragraphs, table } from '../terminal.ts';

export function renderBackups(backups: KeptBackup[], nameOf: NameOf): string {
  if (backups.length === 0) return 'No backup was found. --from looks in another folder.';
  const rows = backups.map(({ clusterId, topic, savedAt, records, bytes, neededByRun, folder }) => [
    nameOf(clusterId),
    topic,
    isoTime(savedAt),
    records === undefined ? 'incomplete' : formatCount(records),
    formatBytes(bytes),
    String(neededByRun ?? ''),
    folder,
  ]);
  const texts = ['Cluster', 'Topic', 'Saved'].map((title) => ({ title }));
  const figures = ['Records', 'Size', 'For run'].map((title) => ({ title, align: 'right' as const }));
  return paragraphs(
    table([...texts, ...figures, { title: 'Folder' }], rows),
    `${plural(backups.length, 'backup')}, ${formatBytes(sumOf(backups, ({ bytes }) => bytes))} in all. Each stays until \`topicwise backups delete --discard-data\` removes it.`,
  );
}
