import { isoTime } from '../../model/time.ts';
import type { TopicTie } from '../../model/transactions.ts';
import type { Run } from '../../run/run.ts';
import { connectionSettings } from '../../settings/connection.ts';
import { transactionSettings } from '../../settings/transactions.ts';
import type { Explanation } from '../../workflows/transactions/why.ts';
import type { Command, CommandResult } from '../command.ts';
import { paragraphs } from '../terminal.ts';

const VERBS: Record<TopicTie['role'], string> = { writes: 'writes', reads: 'reads', state: 'keeps state in' };

export const migrateTransactions: Command = {
  name: 'migrate transactions',
  summary: 'Find the topics that transactions tie together, and that must move in one cutover.',
  description:
    "Reads Kafka's transaction and offsets logs from the start, then watches them. It joins no group and writes nothing to the cluster. Runs add up, and Ctrl-C still writes the result.",
  replaces: 'txn-discovery',
  settings: [transactionSettings, ...connectionSettings],
  handlesSignals: true,
  run(run) {
    const { why } = run.settings.read(transactionSettings);
    return why ? explain(run, why) : discover(run);
  },
};

export const transactionCommands: Command[] = [migrateTransactions];

async function discover(run: Run): Promise<CommandResult> {
  const { discoverTransactions } = await import('../../workflows/transactions/discover.ts');
  const { summaryText } = await import('../../report/transactions/summary.ts');
  const { keepUpOf } = await import('../../report/transactions/stats-json.ts');
  const { out, dryRun } = run.settings.read(transactionSettings);
  const discovery = await discoverTransactions(run);
  const { result, gaps } = discovery;
  const outcome = dryRun
    ? 'Dry run: nothing was written.'
    : `Wrote ${result.groups.length} group(s) to ${out} (review topics, then set each bootstrap_url).`;
  return { json: { ...result, keepUp: keepUpOf(discovery) }, text: paragraphs(summaryText(discovery), outcome), gaps };
}

async function explain(run: Run, topics: [string, string]): Promise<CommandResult> {
  const { explainCoupling } = await import('../../workflows/transactions/why.ts');
  const explanation = await explainCoupling(run, topics);
  const isInDoubt = !explanation.chain && explanation.incomplete.length > 0;
  return {
    json: explanation,
    text: paragraphs(explanationText(explanation), `As of ${isoTime(explanation.asOf)}.`),
    outcome: isInDoubt ? 'partial' : 'done',
  };
}

function explanationText({ topics: [first, last], chain, unseenTopics, doubts, incomplete }: Explanation): string {
  const tieLine = ({ role, topic, sources }: TopicTie): string =>
    `    ${VERBS[role]} ${topic}   (${sources.join(', ')})`;
  if (chain) {
    const links = chain.flatMap(({ application, from, to }) => [`  ${application}`, tieLine(from), tieLine(to)]);
    return [`${first} and ${last} must move together:`, ...links].join('\n');
  }
  const notes = [
    ...unseenTopics.map((topic) => `No transaction was seen to touch ${topic}. Check its spelling.`),
    ...doubts,
    ...incomplete.map((reason) => `The result is incomplete: ${reason}`),
  ];
  return [`Nothing was seen that ties ${first} to ${last}.`, ...notes.map((note) => `  ${note}`)].join('\n');
}
