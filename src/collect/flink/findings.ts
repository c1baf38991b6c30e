import { judgeStatements as judge, type StatementJudgement } from '../../audit/flink/judge-statement.ts';
import type { Run } from '../../run/run.ts';
import { statementSnapshot } from './snapshot.ts';
import type { StatementListing } from './statements.ts';

export async function judgeStatements(
  run: Run,
  poolId: string | undefined,
  listings: StatementListing[],
): Promise<StatementJudgement> {
  return judge(await statementSnapshot(run, listings, poolId));
}
