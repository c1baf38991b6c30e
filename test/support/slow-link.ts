import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** A way to one plaintext broker on which all sockets together receive no more than `bytesPerSecond`. */
export async function slowLinkTo(broker: string, bytesPerSecond: number) {
  const [host, port] = broker.split(':');
  const advertised = (at: number) => Buffer.concat([Buffer.from(host), Buffer.of(0, 0, at >> 8, at & 0xff)]);
  let freeAt = 0;
  const server = createServer({ noDelay: true }, async (client) => {
    const upstream = connect(Number(port), host);
    client.on('error', () => {}).on('close', () => upstream.destroy());
    client.pipe(upstream);
    try {
      for await (const chunk of upstream) {
        // Metadata would otherwise send the client straight to the broker.
        const at = chunk.indexOf(advertised(Number(port)));
        if (at >= 0) advertised(ownPort).copy(chunk, at);
        freeAt = Math.max(freeAt, Date.now()) + (1000 * chunk.length) / bytesPerSecond;
        await sleep(freeAt - Date.now());
        client.write(chunk);
      }
    } catch {
      // The client hung up.
    }
    client.destroy();
  });
  await once(server.listen(0, host), 'listening');
  const ownPort = (server.address() as AddressInfo).port;
  return { address: `${host}:${ownPort}`, close: () => void server.close() };
}
