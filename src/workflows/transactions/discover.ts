import { resolve } from 'node:path';
import { oneCluster } from '../../collect/clusters.ts';
import { kafkaConnection } from '../../collect/kafka.ts';
import { OFFSETS_TOPIC } from '../../migrate/transactions/id-history.ts';
import { isSystemError, messageOf, TopicwiseError, UsageError } from '../../model/errors.ts';
import { demand } from '../../model/evidence.ts';
import { isoTime } from '../../model/time.ts';
import { checkWritable, isStream, writeOutput } from '../../report/output-file.ts';
import { type Discovery, goDuration } from '../../report/transactions/discovery.ts';
import { migrationYaml } from '../../report/transactions/migration-yaml.ts';
import { statsJson } from '../../report/transactions/stats-json.ts';
import type { Run } from '../../run/run.ts';
import { type TransactionOptions, transactionSettings } from '../../settings/transactions.ts';
import { storedTransactionGroups, storedTransactionWatches } from '../../store/transaction-groups.ts';
import { plural } from '../../text/format.ts';
import { discoverInFiles } from './from-files.ts';
import { Watch } from './watch.ts';

/** How long the brokers get to answer the last questions after Ctrl-C. Supervisors commonly kill after 10 s. */
const GRACE_MS = 6000;

/** Finds the topics that must move together, writes them to `--out`, and keeps them in the workspace. */
export async function discoverTransactions(run: Run, overrides: Partial<TransactionOptions> = {}): Promise<Discovery> {
  const options = { ...run.settings.read(transactionSettings), ...overrides };
  if (!options.dryRun) await checkOutputs(options);
  return options.logDir === undefined
    ? discoverOnCluster(run, overrides)
    : discoverInCopy(run, options.logDir, options);
}

async function checkOutputs({ out, statsOut }: TransactionOptions): Promise<void> {
  if (statsOut !== undefined && resolve(statsOut) === resolve(out) && !(await isStream(out))) {
    throw new UsageError(`The diagnostics would overwrite the groups in ${out}.`, 'Give --stats-out another path.');
  }
  for (const path of [out, statsOut ?? []].flat()) await checkWritable(path);
}

async function discoverInCopy(run: Run, folder: string, options: TransactionOptions): Promise<Discovery> {
  const discovery = await discoverInFiles(run, folder, options);
  if (options.dryRun) return discovery;
  await writeOutputs(discovery, options);
  const { result } = discovery;
  const watches = await storedTransactionWatches.readAll(run.workspace, `${result.clusterId}/`);
  // What was watched on the live cluster has added up over runs, and a copy must not replace it.
  if (result.clusterId !== '' && watches.length === 0)
    await storedTransactionGroups.write(run.workspace, [[result.clusterId, result]]);
  return discovery;
}

async function discoverOnCluster(run: Run, overrides: Partial<TransactionOptions>): Promise<Discovery> {
  const patient = { ...run, signal: delayed(run.signal, GRACE_MS) };
  const cluster = await oneCluster(patient);
  const kafka = demand(await kafkaConnection(patient, cluster));
  const options = { ...cluster.settings.read(transactionSettings), ...overrides };
  const key = `${cluster.id}/${options.stateTopic}`;
  // No verdict is ever given on the logs, so reading them needs no note in the workspace.
  run.onClose(() => {
    for (const log of [options.stateTopic, OFFSETS_TOPIC]) kafka.fetchedBytes.delete(log);
  });

  const work = async (): Promise<Discovery> => {
    const saved = options.fresh ? undefined : await storedTransactionWatches.read(run.workspace, key);
    const watch = await Watch.open(run, { kafka, clusterId: cluster.id, options, saved });
    const publish = async (): Promise<Discovery> => {
      const { discovery } = watch;
      if (!options.dryRun) await keep(run, key, watch, discovery, options);
      return discovery;
    };
    if (saved) run.log.info(`Adding to what was found since ${isoTime(saved.observedSince)}. --fresh starts over.`);
    await watch.observe(() => checkpoint(run, publish, options));
    return publish();
  };
  const what = `the transactions of cluster ${cluster.name}`;
  return options.dryRun ? work() : run.workspace.withLease(`transactions-${key}`, what, 0, work);
}

/** A disk that is full for a while must not end a week's watch. The last write does fail the run. */
async function checkpoint(run: Run, publish: () => Promise<Discovery>, options: TransactionOptions): Promise<void> {
  try {
    const { result, reading, ledger } = await publish();
    const window =
      options.durationMs === 0
        ? 'Still reading'
        : `${goDuration(reading.windowMs, 1000)} of ${goDuration(options.durationMs)}`;
    const counts = [plural(ledger.stateLog.records, 'record'), plural(result.groups.length, 'group')];
    run.log.info(`${window}: ${counts.join(', ')}, lag ${reading.stateLag.final}.`);
    for (const reason of result.incomplete) run.log.info(`Incomplete so far: ${reason}`);
  } catch (error) {
    if (!(error instanceof TopicwiseError || isSystemError(error))) throw error;
    run.log.warn(`The result so far was not saved, and the watch goes on. ${messageOf(error)}`);
  }
}

/** Either of the two places is written even if the other fails. */
async function keep(
  run: Run,
  key: string,
  watch: Watch,
  discovery: Discovery,
  options: TransactionOptions,
): Promise<void> {
  const { workspace } = run;
  const { result } = discovery;
  const { state } = watch;
  const store = async (): Promise<void> => {
    const put = [await storedTransactionWatches.stage(workspace, key, state)];
    // The stored groups hold topics back from deletion, so a look at some other topic must not replace them.
    const ownLog = `${result.clusterId}/${transactionSettings.fields.stateTopic.default}`;
    if (key === ownLog || !(await storedTransactionWatches.read(workspace, ownLog))) {
      put.push(await storedTransactionGroups.stage(workspace, result.clusterId, result));
    }
    await workspace.commit(() => ({ put }));
  };
  const outcomes = await Promise.allSettled([writeOutputs(discovery, options), store()]);
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

async function writeOutputs(discovery: Discovery, { out, statsOut }: TransactionOptions): Promise<void> {
  // Both are made before either is written, since the reading goes on during a write.
  const files = [{ path: out, content: migrationYaml(discovery) }];
  if (statsOut !== undefined) files.push({ path: statsOut, content: statsJson(discovery) });
  for (const { path, content } of files) await writeOutput(path, content);
}

function delayed(signal: AbortSignal, ms: number): AbortSignal {
  const controller = new AbortController();
  signal.addEventListener('abort', () => setTimeout(() => controller.abort(), ms).unref(), { once: true });
  return controller.signal;
}
