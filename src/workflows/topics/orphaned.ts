import { format, parse } from 'node:path';
import { chosenClusters } from '../../collect/clusters.ts';
import { fileStamp } from '../../model/time.ts';
import type { TopicFinding } from '../../model/topic-finding.ts';
import { checkWritable, isStream, writeOutput } from '../../report/output-file.ts';
import type { Run } from '../../run/run.ts';
import { orphanedOutputSettings } from '../../settings/topics.ts';
import { someOf } from '../../text/format.ts';
import { demandCoverage, finishAudit, type Judged } from '../audit.ts';
import { reviewKeepRules } from '../keep-rules.ts';
import { auditTopics } from './audit.ts';

export async function findOrphanedTopics(run: Run): Promise<Judged<TopicFinding> & { file: string }> {
  const { file, includeCost } = run.settings.read(orphanedOutputSettings);
  await checkWritable(file);
  await run.workspace.prepare();
  const clusters = await chosenClusters(run);
  const { dir, name } = parse(file);
  if (!(await isStream(file)))
    run.log.copyTo(format({ dir, name: `${name}_${fileStamp(run.startedAt)}`, ext: '.log' }));
  run.log.info(`Auditing the topics of ${someOf(clusters.map((cluster) => cluster.name))}.`);

  const audit = await auditTopics(run, clusters, { includeCost });
  demandCoverage(audit);
  await reviewKeepRules(run, clusters);
  const { findings, gaps, files } = await finishAudit(run, audit);
  for (const { content } of files) await writeOutput(file, content);
  return { findings, gaps, file };
}
