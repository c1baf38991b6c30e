import { groupBy } from '../../model/collections.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { FetchRate, FetchRates } from '../../model/fetch-rates.ts';
import { type Check, checkOf } from '../../model/finding.ts';

/** In fetches a second. A client with Kafka's defaults makes 2 for each partition, and one that waits 10 s makes 0.1. */
const LEAST_READER = 0.08;
/** Where replication is known less well than this, a client with Kafka's defaults could hide in it. */
const MOST_DOUBT = 1;
/** A scrape reads one counter after another, while they run. */
const NOISE_SHARE = 0.001;

const fetches = checkOf('fetches');
const RETIRE = '`topicwise retire start` can prove that none is.';
const UNMEASURED = fetches(
  'unproven',
  `A client has fetched from it, and the metrics do not show whether one is still waiting: ${RETIRE}`,
);
const DROWNED = fetches(
  'unproven',
  `A client has fetched from it, and replication hides whether one is still waiting: ${RETIRE}`,
);

/** Fetches a second for each follower. */
interface Range {
  least: number;
  most: number;
}

/**
 * A reader with no group that waits on a topic without writes moves no byte and no offset, and shows only in its
 * fetches. Followers fetch too, as often as the busiest topic between the same two brokers makes them. So a topic is
 * compared with those that no client has fetched from, and where possible with those that have the same leaders and followers.
 */
export function waitingReaderChecks(rates: Evidence<FetchRates> | undefined): (topic: string) => Check | undefined {
  if (!rates) return () => undefined;
  if (!rates.measured) return () => fetches('missing', 'Waiting readers unchecked: the fetches could not be read.');
  const { windows, links } = rates.value;
  const checkers = windows.map((window) => ({ window, check: checkerOf(window, links) }));
  return (topic) => {
    const still = checkers.find(({ window }) => !window.get(topic)?.sentBytes);
    return still ? still.check(topic) : UNMEASURED;
  };
}

function checkerOf(window: Map<string, FetchRate>, links: FetchRates['links']): (topic: string) => Check | undefined {
  const replicated = [...window].flatMap(([topic, { perSecond, hadClient }]) => {
    const own = links.get(topic) ?? [];
    if (perSecond === undefined || own.length === 0) return [];
    return { hadClient, layout: layoutOf(own), perLink: perSecond / own.length };
  });
  const unread = replicated.filter(({ hadClient }) => !hadClient);
  const byLayout = (topics: typeof replicated): Map<string, Range | undefined> =>
    new Map([...groupBy(topics, ({ layout }) => layout)].map(([layout, alike]) => [layout, rangeOf(alike)]));
  const [ofUnread, ofUnreadAlike, ofAlike] = [rangeOf(unread), byLayout(unread), byLayout(replicated)];

  return (topic) => {
    const [rate, own] = [window.get(topic), links.get(topic)];
    if (!rate || (!rate.hadClient && own?.length !== 0)) return undefined;
    if (rate.perSecond === undefined || !own) return rate.hadClient ? UNMEASURED : undefined;
    const layout = layoutOf(own);
    // Where every topic has had a client, the least fetched of its kind still bounds replication from above.
    const fallback = { least: 0, most: ofAlike.get(layout)?.least ?? 0 };
    const perLink = ofUnreadAlike.get(layout) ?? ofUnread ?? fallback;
    const [least, most] = [perLink.least * own.length, perLink.most * own.length];
    const beyond = rate.perSecond - most;
    if (beyond > LEAST_READER + NOISE_SHARE * most) {
      return fetches(
        'hold',
        `A reader is waiting for its next record: clients fetch from it ${beyond.toFixed(1)} times a second.`,
      );
    }
    return Math.abs(rate.perSecond - least) < MOST_DOUBT ? undefined : DROWNED;
  };
}

function rangeOf(topics: { perLink: number }[]): Range | undefined {
  const sorted = topics.map(({ perLink }) => perLink).sort((a, b) => a - b);
  const [least, most] = [sorted[0], sorted.at(-1)];
  return least === undefined || most === undefined ? undefined : { least, most };
}

/** The same for topics whose followers are spread over the pairs of brokers in the same proportions. */
function layoutOf(links: string[]): string {
  const shares = [...groupBy(links, (link) => link)].map(([link, all]) => `${link} ${all.length / links.length}`);
  return shares.sort().join();
}
