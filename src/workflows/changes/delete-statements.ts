import { type Confirm, carryOut, type PlanContext } from '../../apply/engine.ts';
import { judgeStatements } from '../../audit/flink/judge-statement.ts';
import { namedClusters, oneCluster } from '../../collect/clusters.ts';
import { statementSnapshot } from '../../collect/flink/snapshot.ts';
import { collectStatements, flinkScopes, NO_FLINK } from '../../collect/flink/statements.ts';
import { placeNames } from '../../collect/place-names.ts';
import type { Approval } from '../../model/approval.ts';
import { groupBy, unique } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { demand } from '../../model/evidence.ts';
import { type ChangeReport, type Plan, type PlanItem, refused, unchanged } from '../../model/plan.ts';
import { isTrue, statementList } from '../../report/lists/formats.ts';
import type { List } from '../../report/lists/read-list.ts';
import { adviceOn } from '../../retire/objections.ts';
import { planStatement, type StatementPolicy } from '../../retire/statement-deletion.ts';
import type { Run } from '../../run/run.ts';
import { discardSettings, forceSettings, quietSettings, statementChoiceSettings } from '../../settings/changes.ts';
import { generalSettings } from '../../settings/general.ts';
import { plural } from '../../text/format.ts';
import { namesOf, placesNamedIn, select } from './selection.ts';

const STATE_IS_LOST = "A statement's state is lost for good. Undo creates it again, stopped.";

/** `flink delete`: stops each statement, and then deletes it. */
export async function deleteStatements(run: Run, confirm?: Confirm): Promise<ChangeReport> {
  const { classes, stopOnly } = run.settings.read(statementChoiceSettings);
  const [flag, format] = [statementChoiceSettings.fields.names, statementList(classes ?? ['IDLE', 'STUCK'])];
  const id = await environmentOf(run, placesNamedIn(select(run, flag, format)));
  const list = select(run, flag, format, [id]);
  const { chosen, notes } = classes ? list : candidatesIn(list);
  const policy = {
    stopOnly,
    ...run.settings.read(forceSettings),
    ...run.settings.read(quietSettings),
    ...run.settings.read(discardSettings),
  };
  return carryOut(
    {
      command: 'flink delete',
      target: { run, place: { kind: 'flink', id, name: placeNames(run).of(id) } },
      identity: [namesOf(chosen), stopOnly],
      notes,
      plan: (context) => planDeletion(context, chosen, policy),
    },
    confirm,
  );
}

/** A statement that rests at weekends is IDLE by its class, and no candidate. */
function candidatesIn({ chosen, notes }: List): List {
  const kept = chosen.filter(({ cells }) => isTrue(cells.get('idle_candidate') ?? '') !== false);
  const left = chosen.length - kept.length;
  return {
    chosen: kept,
    notes: left === 0 ? notes : [...notes, `Left out ${plural(left, 'row')} whose idle_candidate is False.`],
  };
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
  const snapshot = await statementSnapshot(run, listings);
  const { findings } = judgeStatements(snapshot);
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
  const advice = items.some(({ refusal }) => refusal !== undefined) ? adviceOn(snapshot.gaps) : [];
  const deletes = !policy.stopOnly && items.some(({ steps }) => steps.length > 0);
  return {
    items,
    notes: [...advice, ...(deletes ? [STATE_IS_LOST] : [])],
  };
}
