import { FactFinder, settle } from '../../collect/transactions/cluster-facts.ts';
import { FollowedLog } from '../../collect/transactions/followed-log.ts';
import { LogFollower } from '../../collect/transactions/follower.ts';
import { type LogKind, LogReader } from '../../collect/transactions/log-reader.ts';
import { checkLog, checkStateLog, hidden, type LogAccess } from '../../collect/transactions/preflight.ts';
import { addListedTransactions, addRememberedProducers } from '../../collect/transactions/producers.ts';
import { scanTopics } from '../../collect/transactions/topic-scan.ts';
import { OFFSETS_TOPIC } from '../../migrate/transactions/id-history.ts';
import { Ledger } from '../../migrate/transactions/ledger.ts';
import { restoreLedger, saveLedger } from '../../migrate/transactions/saved-ledger.ts';
import { unique } from '../../model/collections.ts';
import { demand, type Evidence, type Gap, gapsOf } from '../../model/evidence.ts';
import type { LogPosition, SightingSource, TransactionWatch } from '../../model/transaction-watch.ts';
import type { TieSource } from '../../model/transactions.ts';
import type { Discovery, Lag } from '../../report/transactions/discovery.ts';
import type { Run } from '../../run/run.ts';
import type { TransactionOptions } from '../../settings/transactions.ts';
import type { KafkaConnection } from '../../sources/kafka/connection.ts';
import { conclude, requiredGap } from './discovery.ts';

/** How long the reading may go on after the window, to reach the ends that the logs had when it closed. */
const LAST_READ_MS = { afterWindow: 5000, afterSignal: 1500 };

const SIGHTING_SUBJECTS: Record<SightingSource, string> = {
  'describe-producers': 'producer state',
  'topic-scan': 'topic scan',
};

export interface WatchSetup {
  kafka: KafkaConnection;
  clusterId: string;
  options: TransactionOptions;
  saved: TransactionWatch | undefined;
}

/** One run's look at a live cluster, carried on from where the last one stopped. */
export class Watch {
  private readonly run: Run;
  private readonly setup: WatchSetup;
  private readonly ledger: Ledger;
  private readonly reader: LogReader;
  private readonly finder: FactFinder;
  private readonly follower: LogFollower;
  private readonly access: { state: LogAccess; offsets: LogAccess | undefined };
  private readonly sightings = new Map<SightingSource, Evidence<void>>();
  private readonly earlierRecords: number;
  private readonly openedAt = Date.now();
  private windowMs = 0;
  private unfinished: Gap[] = [];

  /** The preflight. A log that cannot be read is left out. */
  static async open(run: Run, setup: WatchSetup): Promise<Watch> {
    const { kafka, options } = setup;
    const [state, offsets] = await Promise.all([
      checkStateLog(kafka, options.stateTopic),
      options.tailConsumerOffsets ? checkLog(kafka, OFFSETS_TOPIC) : undefined,
    ]);
    return new Watch(run, setup, { state, offsets });
  }

  private constructor(run: Run, setup: WatchSetup, access: Watch['access']) {
    const { kafka, options, saved } = setup;
    const follow = (topic: string, kind: LogKind): FollowedLog =>
      new FollowedLog(
        topic,
        kind,
        saved?.positions.find((position) => position.topic === topic),
        (sentence) => this.reader.noteDamage(sentence),
      );
    const logs = [
      ...(access.state.measured ? [follow(options.stateTopic, 'state')] : []),
      ...(access.offsets?.measured ? [follow(OFFSETS_TOPIC, 'offsets')] : []),
    ];
    this.run = run;
    this.setup = setup;
    this.access = access;
    this.ledger = saved ? restoreLedger(saved.ledger) : new Ledger();
    this.earlierRecords = this.ledger.stateLog.records;
    this.reader = new LogReader(this.ledger, saved?.damage);
    this.finder = new FactFinder(kafka, this.ledger, options);
    this.follower = new LogFollower(kafka, this.reader, logs, run.log);
  }

  /** Watches until the window closes or the run is interrupted, and calls `checkpoint` at every interval. */
  async observe(checkpoint: () => Promise<void>): Promise<void> {
    try {
      await this.checkWithoutLog();
      await this.watchWindow(checkpoint);
    } catch (error) {
      // After a signal, brokers that do not answer are given up on. What is in hand is still a result.
      if (!this.run.signal.aborted || !(error instanceof Error) || error.name !== 'AbortError') throw error;
      this.unfinished = requiredGap(
        'last check',
        'cut_off',
        'The run ended before the brokers had answered.',
        'Run it again.',
      );
    } finally {
      this.follower.stop();
    }
  }

  get discovery(): Discovery {
    const { ledger, access, follower, sightings } = this;
    const { clusterId, options } = this.setup;
    const lagOf = (kind: LogKind): Lag => {
      const log = follower.logs.find((one) => one.kind === kind);
      return { max: log?.maxLag ?? 0, final: log?.lag ?? 0 };
    };
    const sources: (TieSource | false | undefined)[] = [
      access.state.measured && 'transaction-state-log',
      options.enrichConsumerGroups && 'consumer-groups',
      access.offsets?.measured && 'consumer-offsets-log',
      ...sightings.keys(),
    ];
    const shortfalls = unique(follower.logs.flatMap((log) => log.shortfalls())).join(' ');
    const gaps = [
      ...gapsOf(access.state, { subject: 'transaction log', required: true }),
      ...(shortfalls
        ? requiredGap(
            'keep-up',
            'cut_off',
            shortfalls,
            'Run again with --duration 0 once every partition has a leader.',
          )
        : []),
      ...this.unfinished,
      ...this.finder.gaps,
      ...[...sightings].flatMap(([source, outcome]) =>
        gapsOf(outcome, { subject: SIGHTING_SUBJECTS[source], required: false }),
      ),
    ];
    const reading = {
      windowMs: this.windowMs,
      intervalMs: options.intervalMs,
      sources: sources.filter((source) => typeof source === 'string'),
      earlierRecords: this.earlierRecords,
      stateLag: lagOf('state'),
      offsetsLag: lagOf('offsets'),
    };
    const observation = { clusterId, observedSince: this.observedSince, generatedAt: this.run.now() };
    const { finder, lostRecords } = this;
    return conclude(
      {
        ledger,
        facts: finder.facts,
        observation,
        reading,
        lostRecords,
        damage: this.reader.damage,
        offsetsLog: access.offsets,
        gaps,
      },
      options,
    );
  }

  /** The positions and the ledger, taken at one moment. */
  get state(): TransactionWatch {
    const positions = new Map<string, LogPosition>();
    for (const position of [...(this.setup.saved?.positions ?? []), ...this.follower.logs.map((log) => log.position)]) {
      positions.set(position.topic, position);
    }
    const { observedSince, reader, ledger } = this;
    return {
      observedSince,
      positions: [...positions.values()],
      damage: [...reader.damage],
      ledger: saveLedger(ledger),
    };
  }

  private get observedSince(): number {
    return this.setup.saved?.observedSince ?? this.run.startedAt;
  }

  private get lostRecords(): number {
    const passed = this.follower.logs.find(({ kind }) => kind === 'state')?.offsetsPassed ?? 0;
    return passed - this.ledger.stateLog.records;
  }

  /** With no log to read, the brokers' own memory may give a partial answer. If not, the preflight has failed. */
  private async checkWithoutLog(): Promise<void> {
    const { access, ledger } = this;
    const { kafka, options } = this.setup;
    if (access.state.measured && access.state.value === 'readable') return;
    await addListedTransactions(kafka, ledger);
    const before = ledger.sightedProducers;
    await this.askProducers();
    await this.scan();
    const hasSightings = ledger.sightedProducers > before;
    if (access.state.measured && hasSightings) {
      const again = await checkLog(kafka, options.stateTopic);
      const isHidden = again.measured && again.value === 'absent';
      access.state = isHidden ? hidden(options.stateTopic, 'its topics have transactional producers') : again;
    }
    if (!hasSightings) demand(access.state);
    if (access.state.measured)
      this.run.log.info(`No transactions yet: Kafka creates ${options.stateTopic} for the first one.`);
  }

  private async watchWindow(checkpoint: () => Promise<void>): Promise<void> {
    const { follower, run } = this;
    const { options } = this.setup;
    // Without the log there is nothing to watch, and the user should hear of it at once.
    const durationMs = this.access.state.measured ? options.durationMs : 0;
    const closesAt = durationMs === 0 ? Number.POSITIVE_INFINITY : this.openedAt + durationMs;
    const isOpen = (): boolean => !run.signal.aborted && Date.now() < closesAt;
    let hasReadHistory = false;
    const isThroughHistory = (): boolean => !hasReadHistory && (follower.isCaughtUp || follower.isStalled);

    await follower.markEnds();
    while (isOpen()) {
      await follower.readUntil(isThroughHistory, Math.min(closesAt, Date.now() + options.intervalMs), run.signal);
      if (!isOpen()) break;
      if (isThroughHistory()) {
        hasReadHistory = true;
        if (durationMs === 0) break;
        await this.lookBeyondLog();
      } else if (hasReadHistory) await this.readToEnds(run.signal);
      await this.finder.refresh();
      this.windowMs = durationMs && Date.now() - this.openedAt;
      await checkpoint();
    }
    this.windowMs = Math.min(durationMs, Date.now() - this.openedAt);
    if (durationMs > 0) await this.readToEnds();
    follower.stop();
    if (!run.signal.aborted || follower.isCaughtUp) await this.lookBeyondLog();
    await this.finder.refresh();
  }

  private async readToEnds(signal?: AbortSignal): Promise<void> {
    await this.follower.markEnds();
    const deadline = Date.now() + LAST_READ_MS[this.run.signal.aborted ? 'afterSignal' : 'afterWindow'];
    await this.follower.readUntil(() => this.follower.isCaughtUp, deadline, signal);
  }

  private async lookBeyondLog(): Promise<void> {
    // Compaction can end between two transactions of an id, and then only the gaps in the offsets show it.
    if (this.access.state.measured && (this.lostRecords > 0 || this.ledger.hasLostHistory)) await this.askProducers();
    await this.scan();
  }

  private async askProducers(): Promise<void> {
    this.sightings.set('describe-producers', await settle(() => addRememberedProducers(this.setup.kafka, this.ledger)));
  }

  /** At most once in a run, since it costs the budget each time. */
  private async scan(): Promise<void> {
    const { kafka, options } = this.setup;
    if (!options.scanTopics || this.sightings.has('topic-scan')) return;
    const { log, signal } = this.run;
    const limits = {
      budgetBytes: options.scanBudgetBytes,
      skippedTopic: options.stateTopic,
      log,
      shouldStop: () => signal.aborted,
    };
    this.sightings.set('topic-scan', await settle(() => scanTopics(kafka, this.ledger, limits)));
  }
}
