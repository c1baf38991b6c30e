import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { Writer } from '@platformatic/kafka';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { BrokerSocket } from './broker-socket.ts';

async function listen() {
  const server = createServer({ noDelay: true });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return async (requestTimeoutMs = 20_000) => {
    const { port } = server.address() as AddressInfo;
    const socket = new BrokerSocket({ host: '127.0.0.1', port }, { tls: undefined, requestTimeoutMs });
    const [[broker]] = (await Promise.all([once(server, 'connection'), socket.connected])) as [[Socket], unknown];
    broker.on('error', () => {}).resume();
    onTestFinished(() => socket.close());
    const ask = (allocate?) => socket.exchange({ key: 1, version: 0, body: Writer.create(), allocate });
    return { socket, broker, ask };
  };
}

function frame(correlationId: number, body: Uint8Array, size = body.length + 4) {
  const header = Buffer.alloc(8);
  header.writeUInt32BE(size);
  header.writeInt32BE(correlationId, 4);
  return Buffer.concat([header, body]);
}

const bodies = fc.array(fc.uint8Array({ maxLength: 40 }), { minLength: 1, maxLength: 5 });
const streamOf = (replies: Uint8Array[]) => Buffer.concat(replies.map((body, at) => frame(at + 1, body)));

test('replies arrive whole and in turn, however the network cuts them up', async () => {
  const connect = await listen();
  await fc.assert(
    fc.asyncProperty(bodies, fc.array(fc.integer({ min: 1, max: 30 })), async (replies, chunkSizes) => {
      const { broker, ask } = await connect();
      const answers = Promise.all(replies.map(() => ask()));
      let rest = streamOf(replies);
      for (const size of [...chunkSizes, rest.length]) {
        broker.write(rest.subarray(0, size));
        rest = rest.subarray(size);
        await setImmediate();
      }
      expect(await answers).toEqual(replies.map((body) => Buffer.from(body)));
    }),
  );
});

test('a connection that ends early gives the replies that were whole, and fails the rest', async () => {
  const connect = await listen();
  await fc.assert(
    fc.asyncProperty(bodies, fc.nat(), async (replies, at) => {
      const { broker, ask } = await connect();
      const answers = Promise.all(replies.map(() => ask().catch(() => 'failed')));
      const cut = at % streamOf(replies).length;
      broker.end(streamOf(replies).subarray(0, cut));
      const isWhole = (index: number) => streamOf(replies.slice(0, index + 1)).length <= cut;
      expect(await answers).toEqual(replies.map((body, index) => (isWhole(index) ? Buffer.from(body) : 'failed')));
    }),
  );
});

test('a reply is read into the memory that its request names', async () => {
  const { broker, ask } = await (await listen())();
  const memory = Buffer.alloc(20);
  const answer = ask((bytes) => memory.subarray(0, bytes));
  broker.write(frame(1, Buffer.from('records')));
  await answer;
  expect(memory.toString('latin1', 4, 11)).toBe('records');
});

test.each([
  [frame(2, Buffer.alloc(0), 2 ** 30 + 1), 'claims a size of 1073741825 bytes'],
  [frame(2, Buffer.alloc(0), 0), 'claims a size of 0 bytes'],
  [frame(7, Buffer.from('x')), 'came for another request'],
])('a reply that cannot be right closes the socket: %#', async (reply, message) => {
  const { broker, ask } = await (await listen())();
  const [first, second] = [ask(), ask()];
  broker.write(Buffer.concat([frame(1, Buffer.from('fine')), reply]));
  await expect(second).rejects.toThrow(message);
  expect(String(await first)).toBe('fine');
  await expect(ask()).rejects.toThrow(message);
});

test('a reply that nothing asked for closes the socket', async () => {
  const { socket, broker } = await (await listen())();
  broker.write(frame(1, Buffer.from('x')));
  await expect(socket.closed).rejects.toThrow('nothing asked for');
});

test('a reply that stops halfway times out', async () => {
  const { broker, ask } = await (await listen())(50);
  const answer = ask();
  broker.write(frame(1, Buffer.from('half'), 100));
  await expect(answer).rejects.toThrow('timed out');
});

test('a large reply gets longer while it keeps coming', async () => {
  const { broker, ask } = await (await listen())(300);
  const answer = ask().catch(String);
  const reply = frame(1, Buffer.alloc(2 ** 19));
  broker.write(reply.subarray(0, -1));
  await sleep(600);
  broker.write(reply.subarray(-1));
  expect(await answer).toHaveLength(2 ** 19);
});

test('a large reply that stops times out once the time that it earned is up', async () => {
  const { broker, ask } = await (await listen())(50);
  const answer = ask();
  broker.write(frame(1, Buffer.alloc(2 ** 15), 2 ** 20));
  await expect(answer).rejects.toThrow('timed out');
});
