import { type Confirm, carryOut, type PlanContext } from '../../apply/engine.ts';
import { namedClusters, oneCluster } from '../../collect/clusters.ts';
import { judgeStatements } from '../../collect/flink/findings.ts';
import { collectStatements, flinkScopes, NO_FLINK } from '../../collect/flink/statements.ts';
import type { Approval } from '../../model/approval.ts';
import { groupBy, unique } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { demand } from '../../model/evidence.ts';
import { type ChangeReport, type Plan, type PlanItem, refused, unchanged } from '../../model/plan.ts';
import { statementList } from '../../report/lists/formats.ts';
import { planStatement, type StatementPolicy } from '../../retire/statement-deletion.ts';
import type { Run } from '../../run/run.ts';
import { forceSettings, statementChoiceSettings } from '../../settings/changes.ts';
import { generalSettings } from '../../settings/general.ts';
import { adviceOn } from './review-topics.ts';
import { namesOf, placesNamedIn, select } from './selection.ts';

const STATE_IS_LOST = "A statement's state is lost for good. Undo creates it again, stopped.";
const ON_YOUR_WORD = 'To go by the list without fresh metrics, give --classification.';

/** `flink delete`: stops each statement, and then deletes it. */
export async function deleteStatements(run: Run, confirm?: Confirm): Promise<ChangeReport> {
  const { names, classes, stopOnly } = run.settings.read(statementChoiceSettings);
  const [flag, format] = [statementChoiceSettings.fields.names, statementList(classes ?? ['IDLE', 'STUCK'])];
  const id = await environmentOf(run, placesNamedIn(select(run, flag, format)));
  const { chosen, notes } = select(run, flag, format, [id]);
  const policy = { stopOnly, ...run.settings.read(forceSettings), isOwnChoice: (names ?? classes) !== undefined };
  return carryOut(
    {
      command: 'flink delete',
      target: { run, place: { kind: 'flink', id, name: id } },
      identity: [namesOf(chosen), stopOnly],
      notes,
      plan: (context) => planDeletion(context, chosen, policy),
    },
    confirm,
  );
}

async function environmentOf(run: Run, namedInList: string[]): Promise<string> {
  const scopes = await flinkScopes(run);
  const all = unique(scopes.flatMap(({ api }) => (api.measured ? api.value.environmentId : [])));
  const problem = scopes.map(({ api }) => api).find((api) => !api.measured) ?? NO_FLINK;
  if (all.length === 0) throw new UsageError(problem.detail, problem.nextStep);
  const meant = await environmentsMeant(run, all, namedInList);
  const [only, ...others] = all.filter((id) => meant.includes(id));
  if (only !== undefined && others.length === 0) return only;
  throw new UsageError(
    `This command works on one environment, and there are Flink keys for ${all.join(', ')}.`,
    'Name one of its clusters with --cluster.',
  );
}

/** `--cluster` decides, then the only key, then the list, and last the cluster that the variables name. */
async function environmentsMeant(run: Run, all: string[], namedInList: string[]): Promise<(string | undefined)[]> {
  if (run.settings.read(generalSettings).clusters) return [(await oneCluster(run)).environmentId];
  if (all.length === 1) return all;
  const listed = all.filter((id) => namedInList.includes(id));
  return listed.length === 1 ? listed : (await namedClusters(run)).map(({ environmentId }) => environmentId);
}

async function planDeletion(context: PlanContext, approvals: Approval[], policy: StatementPolicy): Promise<Plan> {
  const { run, place, resumed } = context;
  const listings = (await collectStatements(run)).filter(({ scope }) => scope.environmentId === place.id);
  const byName = groupBy(
    listings.flatMap(({ statements }) => demand(statements)),
    ({ name }) => name,
  );
  const { findings, gaps } = await judgeStatements(run, undefined, listings);
  const findingsByName = new Map(findings.map((finding) => [`${finding.region} ${finding.name}`, finding]));
  // A name on the command line stands for the statement that the first attempt found under it.
  const begun = new Map(
    resumed?.steps.map(({ item, step }) => [item, 'statement' in step ? step.statement.uid : undefined]),
  );

  const items = approvals.map((listed): PlanItem => {
    const { name } = listed;
    const uid = listed.cells.get('statement_uid') ?? begun.get(name);
    const approval =
      uid === undefined ? listed : { ...listed, cells: new Map([...listed.cells, ['statement_uid', uid]]) };
    const named = byName.get(name) ?? [];
    const statement = named.length === 1 ? named[0] : named.find((one) => uid !== undefined && one.uid === uid);
    const finding = findingsByName.get(`${statement?.region} ${name}`);
    if (statement && finding) return planStatement(statement, finding, approval, policy);
    return named.length === 0
      ? unchanged(name, 'It does not exist.')
      : refused(name, 'Several regions have a statement of that name. Set CONFLUENT_FLINK_REGION to one of them.');
  });
  const advice = !policy.isOwnChoice && items.some(({ refusal }) => refusal !== undefined) ? adviceOn(gaps) : [];
  const deletes = !policy.stopOnly && items.some(({ steps }) => steps.length > 0);
  return {
    items,
    notes: [...advice, ...(advice.length > 0 ? [ON_YOUR_WORD] : []), ...(deletes ? [STATE_IS_LOST] : [])],
  };
}
