import { z } from 'zod';
import { ENVIRONMENT_ADMINS } from '../access.ts';
import { json, noContent, type Reply } from '../http/reply.ts';
import { type Call, parseBody, type Service } from '../http/service.ts';
import { timestamp } from '../state/clock.ts';
import { type ComputePool, FINAL_PHASES, type Statement } from '../state/flink.ts';
import { cloudError, forbidden, page, visibleEnvironment } from './cloud-api.ts';

const PATH = '/sql/v1/organizations/{organization_id}/environments/{environment_id}/statements';
const DEVELOPERS = [...ENVIRONMENT_ADMINS, 'FlinkAdmin', 'FlinkDeveloper'];
const GONE = 'GONE';

const SQL_KINDS: [RegExp, string][] = [
  [/^\s*INSERT\s+INTO\b/i, 'INSERT_INTO'],
  [/^\s*CREATE\s+TABLE\b.*\bAS\s+\(?\s*SELECT\b/is, 'CREATE_TABLE_AS'],
  [/^\s*EXECUTE\s+STATEMENT\s+SET\b/i, 'EXECUTE_STATEMENT_SET'],
  [/^\s*CREATE\s+TABLE\b/i, 'CREATE_TABLE'],
];
const RESUMABLE = ['INSERT_INTO', 'CREATE_TABLE_AS', 'EXECUTE_STATEMENT_SET'];

const NewStatement = z.object({
  name: z.string().regex(/^[a-z0-9]([-a-z0-9]{0,98}[a-z0-9])?$/),
  spec: z.object({
    statement: z.string().min(1),
    compute_pool_id: z.string(),
    principal: z.string().optional(),
    properties: z.record(z.string(), z.string()).optional(),
    stopped: z.boolean().optional(),
  }),
});
const Update = z.object({
  metadata: z.object({ resource_version: z.string() }),
  spec: z.object({ statement: z.string(), stopped: z.boolean() }),
});
const Patch = z.tuple([z.object({ op: z.literal('replace'), path: z.literal('/spec/stopped'), value: z.boolean() })]);

interface Placed {
  pool: ComputePool;
  statement: Statement;
}

function sqlKind(sql: string): string {
  return SQL_KINDS.find(([pattern]) => pattern.test(sql))?.[1] ?? 'SELECT';
}

/**
 * The real service has a host for each region. Here the key's region stands in for it.
 * The public host leaves out what runs on a private network.
 */
function poolsOf(call: Call): ComputePool[] {
  const environment = visibleEnvironment(call, call.param('environment_id'));
  if (call.param('organization_id') !== call.org.id || !call.caller.has(DEVELOPERS, environment.crn))
    throw forbidden(call);
  return environment.pools.filter(
    (pool) => pool.flinkRegion === call.caller.key.resource && (call.isPrivate || !environment.isPrivateIn(pool)),
  );
}

function change(call: Call, statement: Statement, phase: string): void {
  statement.phase = phase;
  statement.resourceVersion++;
  statement.updatedAt = call.now;
}

/** Counts one read of the statement, finishing its pending change if that is due. False once it is gone. */
function observe(call: Call, { pool, statement }: Placed): boolean {
  const { transition } = statement;
  if (!transition || transition.readsLeft-- > 0) return true;
  statement.transition = undefined;
  if (transition.to === GONE) pool.deleteStatement(statement);
  else change(call, statement, transition.to);
  return transition.to !== GONE;
}

function begin(call: Call, statement: Statement, phase: string, to: string): void {
  change(call, statement, phase);
  statement.transition = { to, readsLeft: call.quirks.flinkTransitionReads };
}

function find(call: Call, name: string): Placed | undefined {
  const pool = poolsOf(call).find(({ statements }) => statements.has(name));
  const statement = pool?.statements.get(name);
  return pool && statement && observe(call, { pool, statement }) ? { pool, statement } : undefined;
}

function named(call: Call): Placed {
  const name = call.param('statement_name');
  const placed = find(call, name);
  if (!placed) throw call.refuse(404, `Statement resource=${name} does not exist`);
  return placed;
}

function render(call: Call, { pool, statement }: Placed): object {
  const { name, sql, properties, principal, stopped, phase } = statement;
  const path = PATH.replace('{organization_id}', call.org.id).replace('{environment_id}', pool.environment.id);
  return {
    api_version: 'sql/v1',
    kind: 'Statement',
    name,
    organization_id: call.org.id,
    environment_id: pool.environment.id,
    metadata: {
      self: `${call.base}${path}/${encodeURIComponent(name)}`,
      uid: statement.uid,
      resource_version: String(statement.resourceVersion),
      created_at: timestamp(statement.createdAt),
      updated_at: timestamp(statement.updatedAt),
    },
    spec: { statement: sql, properties, compute_pool_id: pool.id, principal, stopped },
    status: {
      phase,
      detail: '',
      scaling_status: { scaling_state: 'OK' },
      traits: { sql_kind: sqlKind(sql), is_bounded: false },
      latest_offsets: {},
    },
  };
}

function list(call: Call): Reply {
  const poolId = call.query.get('spec.compute_pool_id');
  const items = poolsOf(call)
    .filter(({ id }) => !poolId || id === poolId)
    .flatMap((pool) => [...pool.statements.values()].map((statement) => ({ pool, statement })))
    .filter((placed) => observe(call, placed));
  return page(call, { apiVersion: 'sql/v1', kind: 'Statement', items, render: (placed) => render(call, placed) });
}

function create(call: Call): Reply {
  const { name, spec } = parseBody(call, NewStatement, 422);
  const pool = poolsOf(call).find(({ id }) => id === spec.compute_pool_id);
  if (!pool) throw forbidden(call);
  if (find(call, name)) throw call.refuse(409, `Statement with name "${name}" already exists.`);
  const { statement: sql, principal = call.caller.key.owner, properties, stopped } = spec;
  const phase = stopped ? 'STOPPED' : 'RUNNING';
  const statement = pool.addStatement(name, { sql, principal, properties, phase, createdAt: call.now });
  return json(render(call, { pool, statement }), 201);
}

function setStopped(call: Call, statement: Statement, stopped: boolean): void {
  if (stopped === statement.stopped) return;
  if (!stopped && !RESUMABLE.includes(sqlKind(statement.sql)))
    throw call.refuse(400, 'This kind of statement cannot be resumed.');
  statement.stopped = stopped;
  if (stopped && FINAL_PHASES.includes(statement.phase)) return;
  statement.endedAt = stopped ? call.now : undefined;
  if (stopped) begin(call, statement, 'STOPPING', 'STOPPED');
  else begin(call, statement, 'PENDING', 'RUNNING');
}

function update(call: Call): Reply {
  const { metadata, spec } = parseBody(call, Update, 422);
  const { statement } = named(call);
  if (metadata.resource_version !== String(statement.resourceVersion)) {
    throw call.refuse(409, 'The statement has been modified; apply your changes to the latest version and try again.');
  }
  if (spec.statement !== statement.sql) throw call.refuse(422, 'spec.statement is immutable');
  setStopped(call, statement, spec.stopped);
  return noContent(202);
}

function patch(call: Call): Reply {
  if (!call.headers['content-type']?.includes('json-patch')) throw call.refuse(415, 'Unsupported Media Type');
  const [{ value }] = parseBody(call, Patch, 422);
  const placed = named(call);
  setStopped(call, placed.statement, value);
  return json(render(call, placed));
}

function remove(call: Call): Reply {
  const { statement } = named(call);
  if (statement.phase !== 'DELETING') begin(call, statement, 'DELETING', GONE);
  return noContent(202);
}

export const flink: Service = {
  name: 'flink',
  host: 'flink',
  error: cloudError,
  routes: {
    [`GET ${PATH}`]: list,
    [`POST ${PATH}`]: create,
    [`GET ${PATH}/{statement_name}`]: (call) => json(render(call, named(call))),
    [`PUT ${PATH}/{statement_name}`]: update,
    [`PATCH ${PATH}/{statement_name}`]: patch,
    [`DELETE ${PATH}/{statement_name}`]: remove,
  },
};
