import { chunks, groupBy } from '../../model/collections.ts';
import { SourceError } from '../../model/errors.ts';
import { ANY_BROKER, type KafkaConnection } from './connection.ts';
import { type Answer, answerOf, isPassing, orThrow } from './refusals.ts';

/** Enough for a leader election after a clean shutdown, and short enough that an offline partition holds up nothing. */
const RETRY_PAUSES_MS = [50, 150, 400, 800, 1600];

const DEFAULT_ITEMS_PER_REQUEST = 2000;

export interface Route<Item, Value> {
  /** The broker for each item. On a retry, cached metadata is suspect. */
  locate(items: Item[], isRetry: boolean): Promise<(item: Item) => Answer<number>>;
  /** Sends one request, and gives a way to look each item up in its reply. */
  ask(brokerId: number, items: Item[]): Promise<(item: Item, index: number) => Answer<Value>>;
  itemsPerRequest?: number;
  mayRetry?(error: SourceError): boolean;
  /** Goes on retrying for as long as one request may take, which outlasts the election after a broker's crash. */
  isPatient?: boolean;
}

interface Slot<Item, Value> {
  item: Item;
  answer?: Answer<Value>;
}

/**
 * Sends items to their brokers in as few requests as possible, all at once, and asks again about those that met a
 * passing fault. Each item gets its own answer, in the order given.
 */
export async function route<Item, Value>(
  kafka: KafkaConnection,
  items: readonly Item[],
  plan: Route<Item, Value>,
): Promise<Answer<Value>[]> {
  const mayRetry = plan.mayRetry ?? isPassing;
  const slots = items.map((item): Slot<Item, Value> => ({ item }));
  const patientUntil = plan.isPatient ? Date.now() + kafka.timeoutMs : 0;
  let open = slots;
  for (let attempt = 0; open.length > 0; attempt++) {
    await askOnce(open, plan, attempt > 0);
    open = open.filter(({ answer }) => answer instanceof SourceError && mayRetry(answer));
    const pauseMs = RETRY_PAUSES_MS[attempt] ?? (Date.now() < patientUntil ? RETRY_PAUSES_MS.at(-1) : undefined);
    if (pauseMs === undefined) break;
    if (open.length > 0) await kafka.pause(pauseMs);
  }
  return slots.map((slot) => slot.answer as Answer<Value>);
}

async function askOnce<Item, Value>(
  slots: Slot<Item, Value>[],
  plan: Route<Item, Value>,
  isRetry: boolean,
): Promise<void> {
  const brokerOf = await answerOf(plan.locate(itemsIn(slots), isRetry));
  const requests: Promise<void>[] = [];
  for (const [broker, share] of groupBy(slots, ({ item }) =>
    brokerOf instanceof SourceError ? brokerOf : brokerOf(item),
  )) {
    if (broker instanceof SourceError) {
      for (const slot of share) slot.answer = broker;
      continue;
    }
    for (const chunk of chunks(share, plan.itemsPerRequest ?? DEFAULT_ITEMS_PER_REQUEST)) {
      requests.push(fill(chunk, plan.ask(broker, itemsIn(chunk))));
    }
  }
  await Promise.all(requests);
}

async function fill<Item, Value>(
  slots: Slot<Item, Value>[],
  request: ReturnType<Route<Item, Value>['ask']>,
): Promise<void> {
  const lookUp = await answerOf(request);
  slots.forEach((slot, index) => {
    slot.answer = lookUp instanceof SourceError ? lookUp : lookUp(slot.item, index);
  });
}

function itemsIn<Item>(slots: { item: Item }[]): Item[] {
  return slots.map((slot) => slot.item);
}

/** For requests that any broker can answer. */
export async function anyBroker(): Promise<() => number> {
  return () => ANY_BROKER;
}

/** One read that any broker can answer, asked again after a passing fault. */
export async function withRetries<Value>(kafka: KafkaConnection, read: () => Promise<Answer<Value>>): Promise<Value> {
  const [answer] = await route(kafka, [undefined], {
    locate: anyBroker,
    ask: () => read().then((value) => () => value),
  });
  return orThrow(answer as Answer<Value>);
}

/** Asks each live broker. Whatever a broker coordinated moves when it fails, so then all of them are asked again. */
export async function askEveryBroker<Value>(
  kafka: KafkaConnection,
  ask: (brokerId: number) => Promise<Answer<Value>>,
): Promise<Map<number, Answer<Value>>> {
  for (let attempt = 0; ; attempt++) {
    await withRetries(kafka, () => kafka.refreshMetadata([]));
    const brokerIds = [...kafka.brokers.keys()];
    const answers = await Promise.all(brokerIds.map((brokerId) => answerOf(ask(brokerId))));
    const pauseMs = RETRY_PAUSES_MS[attempt];
    if (pauseMs === undefined || !answers.some(isPassing)) return zip(brokerIds, answers);
    await kafka.pause(pauseMs);
  }
}

export function zip<Key, Value>(keys: readonly Key[], values: Value[]): Map<Key, Value> {
  return new Map(keys.map((key, index) => [key, values[index] as Value]));
}

export function indexBy<Entry, Key>(entries: Entry[], keyOf: (entry: Entry) => Key): Map<Key, Entry> {
  return new Map(entries.map((entry) => [keyOf(entry), entry]));
}
