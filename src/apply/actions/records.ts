import { TopicwiseError } from '../../model/errors.ts';
import { formatBytes, formatSpan, plural } from '../../model/format.ts';
import { backupTopic } from '../backup/backup.ts';
import { demandBackup, findBackup, isBackupOf } from '../backup/find.ts';
import { restoreTopic } from '../backup/restore.ts';
import { verifyBackup } from '../backup/verify.ts';
import { kafkaOf } from '../target.ts';
import { type Actions, sendEach } from './action.ts';

/** Both take up where an earlier attempt stopped, so they are always `pending`, and go one topic at a time. */
export const recordActions: Actions<'back-up-records' | 'replay-records'> = {
  'back-up-records': {
    batchSize: 1,
    send: (target, changes) =>
      sendEach(changes, async ({ backup: wanted }) => {
        const backup =
          (await findBackup(wanted)) ?? (await backupTopic(await kafkaOf(target), wanted.name, wanted.folder));
        if (!isBackupOf(wanted, backup)) {
          throw new TopicwiseError('It was written to after the plan was made, so it was kept.', 'Find its producer.');
        }
        await verifyBackup(backup);
        const size = `${plural(backup.records, 'record')} (${formatBytes(backup.bytes)})`;
        target.run.log.info(`Verified ${size} of ${wanted.name} in ${backup.folder}.`);
      }),
    inspect: async (_, changes) => changes.map(() => 'pending'),
  },
  'replay-records': {
    batchSize: 1,
    send: (target, changes) =>
      sendEach(changes, async ({ backup }) => {
        const { log } = target.run;
        const restored = await restoreTopic(await kafkaOf(target), await demandBackup(backup), { commits: [] });
        log.info(`Replayed ${plural(restored.records, 'record')} into ${backup.name}.`);
        const retentionMs = restored.keptConfigs.get('retention.ms');
        if (retentionMs === undefined) return;
        log.warn(
          `${backup.name} now keeps records for ${formatSpan(Number(retentionMs))}, or its old ones would expire at once.`,
        );
      }),
    inspect: async (_, changes) => changes.map(() => 'pending'),
  },
};
