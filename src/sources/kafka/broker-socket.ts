import { connect, isIP, type OnReadOpts, type Socket } from 'node:net';
import { connect as connectTls, type ConnectionOptions as TlsOptions } from 'node:tls';
import { type Callback, NetworkError, Reader, type ResponseParser, Writer } from '@platformatic/kafka';
import { extraMsFor } from '../http/deadline.ts';

export interface BrokerAddress {
  host: string;
  port: number;
}

export interface SocketOptions {
  tls: TlsOptions | undefined;
  /** A broker answers a socket's requests in turn, so each one's time runs from the answer before it. */
  requestTimeoutMs: number;
}

export interface Request {
  key: number;
  version: number;
  body: Writer;
  hasHeaderTags?: boolean;
  /** Gives the memory that the reply is read into. */
  allocate?: ((bytes: number) => Buffer) | undefined;
}

interface Awaited {
  correlationId: number;
  allocate: (bytes: number) => Buffer;
  resolve(reply: Buffer): void;
  reject(error: Error): void;
}

const CLIENT_ID = 'topicwise';
const INT32_BYTES = 4;
/** The first reply is to ApiVersions, and takes a few hundred bytes. */
const LARGEST_REPLY_BYTES = { first: 2 ** 20, later: 2 ** 30 };

/**
 * Requests and replies on one socket. The system writes each reply straight into its own memory, where the library's
 * connection collects it in chunks of 64 KB that have to be allocated, joined and freed.
 */
export class BrokerSocket {
  /** Rejects if the socket closes first. */
  readonly connected: Promise<void>;
  /** Only ever rejects, with what closed the socket. */
  readonly closed: Promise<never>;
  failure: Error | undefined;
  /** The first bytes received, if they were no Kafka reply. */
  foreignReply: Buffer | undefined;

  private readonly stream: Socket;
  private readonly requestTimeoutMs: number;
  private readonly awaited: Awaited[] = [];
  private readonly sizePrefix = Buffer.alloc(INT32_BYTES);
  /** What is being filled: the size of the next reply, or that reply. */
  private incoming: Buffer = this.sizePrefix;
  private filled = 0;
  private hasReplied = false;
  private lastCorrelationId = 0;
  private timer: NodeJS.Timeout | undefined;
  private rejectClosed: (failure: Error) => void = () => {};

  constructor({ host, port }: BrokerAddress, { tls, requestTimeoutMs }: SocketOptions) {
    this.requestTimeoutMs = requestTimeoutMs;
    const onread: OnReadOpts = {
      buffer: () => this.incoming.subarray(this.filled),
      callback: (bytes) => this.take(bytes),
    };
    const target = { host, port, onread };
    // The name for SNI may not be an address.
    this.stream = tls ? connectTls({ ...tls, ...target, ...(!isIP(host) && { servername: host }) }) : connect(target);
    this.stream
      .setNoDelay(true)
      .on('error', (error) => this.close(error))
      .on('close', () => this.close());
    this.closed = new Promise((_, reject) => {
      this.rejectClosed = reject;
    });
    const opened = new Promise<void>((resolve) => this.stream.once(tls ? 'secureConnect' : 'connect', resolve));
    this.connected = Promise.race([opened, this.closed]);
  }

  /** Gives the reply from after its correlation id. */
  exchange({ key, version, body, hasHeaderTags, allocate = Buffer.allocUnsafe }: Request): Promise<Buffer> {
    if (this.failure) return Promise.reject(this.failure);
    const correlationId = (this.lastCorrelationId + 1) & 0x7fff_ffff;
    this.lastCorrelationId = correlationId;
    const frame = Writer.create()
      .appendInt16(key)
      .appendInt16(version)
      .appendInt32(correlationId)
      .appendString(CLIENT_ID, false);
    if (hasHeaderTags) frame.appendTaggedFields();
    this.stream.write(frame.appendFrom(body).prependLength().buffer);
    return new Promise((resolve, reject) => {
      if (this.awaited.push({ correlationId, allocate, resolve, reject }) === 1) this.timeNextReply();
    });
  }

  /** All that the library's APIs and logins ask of a connection. */
  send<Reply>(
    key: number,
    version: number,
    createBody: () => Writer | Promise<Writer>,
    parse: ResponseParser<Reply>,
    hasHeaderTags: boolean,
    hasReplyTags: boolean,
    callback: Callback<Reply>,
  ): void {
    const ask = async (): Promise<Reply> => {
      const reply = await this.exchange({ key, version, body: await createBody(), hasHeaderTags });
      // No version of the reply's header has a tag, so its list of them is one zero.
      return parse(0, key, version, Reader.from(reply.subarray(hasReplyTags ? 1 : 0)));
    };
    ask()
      .then((reply) => callback(null, reply))
      .catch(callback);
  }

  /** Fails every request that is still waiting. Nothing is written into their memory afterwards. */
  close(cause = new Error('Connection closed')): void {
    if (this.failure) return;
    this.failure = new NetworkError(cause.message, { cause });
    clearTimeout(this.timer);
    this.stream.destroy();
    this.rejectClosed(this.failure);
    for (const { reject } of this.awaited.splice(0)) reject(this.failure);
  }

  /** False to stop reading. */
  private take(bytes: number): boolean {
    this.filled += bytes;
    if (this.filled < this.incoming.length) return true;
    const whole = this.incoming;
    [this.incoming, this.filled] = [this.sizePrefix, 0];
    if (whole === this.sizePrefix) this.beginReply(whole.readUInt32BE(0));
    else this.endReply(whole);
    return !this.failure;
  }

  private beginReply(size: number): void {
    const [next] = this.awaited;
    const isKafka = size >= INT32_BYTES && size <= LARGEST_REPLY_BYTES[this.hasReplied ? 'later' : 'first'];
    if (!isKafka && !this.hasReplied) this.foreignReply = Buffer.from(this.sizePrefix);
    if (!isKafka) this.close(new Error(`A reply claims a size of ${size} bytes`));
    else if (!next) this.close(new Error('A reply came that nothing asked for'));
    else this.incoming = next.allocate(size);
  }

  private endReply(reply: Buffer): void {
    if (reply.readInt32BE(0) !== this.awaited[0]?.correlationId) {
      this.close(new Error('A reply came for another request'));
      return;
    }
    this.hasReplied = true;
    this.awaited.shift()?.resolve(reply.subarray(INT32_BYTES));
    this.timeNextReply();
  }

  private timeNextReply(): void {
    clearTimeout(this.timer);
    if (this.awaited.length > 0) this.timer = setTimeout(() => this.expire(0), this.requestTimeoutMs);
  }

  /** What has arrived of the reply earns it more time, but for the bytes that have done so already. */
  private expire(countedBytes: number): void {
    const { filled } = this;
    const extraMs = extraMsFor(filled - countedBytes);
    if (extraMs > 1) this.timer = setTimeout(() => this.expire(filled), extraMs);
    else this.close(new Error('Request timed out'));
  }
}
