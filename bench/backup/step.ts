import { backupTopic } from '../../src/apply/backup/backup.ts';
import { restoreTopic } from '../../src/apply/backup/restore.ts';
import { verifyBackup } from '../../src/apply/backup/verify.ts';
import { connectKafka } from '../../src/sources/kafka/connection.ts';

// One step of the backup benchmark, in a process of its own so that its memory can be measured.
const [step, broker, subject, folder] = process.argv.slice(2);
const kafka = await connectKafka({ brokers: [broker], tls: undefined, sasl: undefined }, { timeoutMs: 120_000 });
if (step === 'backup') {
  const backup = await backupTopic(kafka, subject, folder);
  await verifyBackup(backup);
  console.log(JSON.stringify(backup));
} else {
  await restoreTopic(kafka, JSON.parse(subject), { commits: [] });
}
kafka.close();
