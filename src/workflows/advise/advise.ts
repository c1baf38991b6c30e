import { everyCluster } from '../../collect/clusters.ts';
import { distinctGaps, type Gap } from '../../model/evidence.ts';
import { adviceCsv } from '../../report/advice-csv.ts';
import { checkWritable, writeOutput } from '../../report/output-file.ts';
import type { Run } from '../../run/run.ts';
import { adviceOutputSettings } from '../../settings/advice.ts';
import { someOf } from '../../text/format.ts';
import { auditEverything } from '../audit-everything.ts';
import { openCostBook } from '../cost/index.ts';
import { checkedOutlook } from '../outlook/index.ts';
import { type Advised, finishAdvice } from './advice.ts';

const SAMPLE_BYTES = 32 * 2 ** 20;

export interface AdviceResult extends Advised {
  gaps: Gap[];
  file: string;
}

/** Advice counts only what the waste leaves, so every audit runs first. It changes nothing on any cluster. */
export async function advise(run: Run): Promise<AdviceResult> {
  const { file } = run.settings.read(adviceOutputSettings);
  await checkWritable(file);
  await run.workspace.prepare();
  const clusters = await everyCluster(run);
  run.log.info(`Looking for savings on ${someOf(clusters.map(({ name }) => name))}.`);
  const { results, gaps } = await auditEverything(run, clusters);
  const findings = results.flatMap((result) => result.findings);
  const commitment = (await checkedOutlook(run, await openCostBook(run)))?.commitment;
  const advised = await finishAdvice(run, clusters, findings, { sampleBytes: SAMPLE_BYTES, commitment });
  await writeOutput(file, adviceCsv(advised.advice, run.startedAt));
  return { ...advised, gaps: distinctGaps([...gaps, ...advised.gaps]), file };
}
