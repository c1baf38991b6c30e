import {
  apiVersionsV2,
  type Callback,
  Connection,
  type ConnectionOptions,
  protocolAPIsById,
  Reader,
  ResponseError,
  type ResponseParser,
  type Writer,
} from '@platformatic/kafka';
import { messageOf, SourceError } from '../../model/errors.ts';
import type { KafkaAccess } from '../../model/kafka-access.ts';
import { diagnose, isTimeout } from './diagnose.ts';
import { CHECK_BROKERS, CONNECTION_LOST } from './refusals.ts';

export interface Api<Args extends unknown[], Reply> {
  key: number;
  version: number;
  async: (connection: Connection, ...args: Args) => Promise<Reply>;
}

/** The versions of one API that we speak, the preferred one first. It sets the types. */
export type Versions<Args extends unknown[], Reply> = readonly [
  Api<Args, Reply>,
  ...Api<NoInfer<Args>, NoInfer<Reply>>[],
];

export interface BrokerAddress {
  host: string;
  port: number;
}

export type LinkOptions = ConnectionOptions & { connectTimeout: number; requestTimeout: number };

export const FETCH_API_KEY = 1;

/** The first reply is to ApiVersions, and takes a few hundred bytes. */
const LARGEST_FIRST_REPLY_BYTES = 2 ** 20;

/**
 * The library's reader searches its list of socket chunks for every field, which is quadratic in a large reply, so
 * replies are joined first. A Fetch reply has few fields, and its records are copied once, as they are sliced.
 */
class JoiningConnection extends Connection {
  override send<Reply>(
    apiKey: number,
    apiVersion: number,
    createPayload: () => Writer | Promise<Writer>,
    parse: ResponseParser<Reply>,
    hasRequestTags: boolean,
    hasReplyTags: boolean,
    callback: Callback<Reply>,
  ): void {
    const parseJoined: ResponseParser<Reply> = (id, key, version, reader) =>
      parse(id, key, version, key === FETCH_API_KEY ? reader : Reader.from(reader.buffer.buffer));
    super.send(apiKey, apiVersion, createPayload, parseJoined, hasRequestTags, hasReplyTags, callback);
  }
}

/** One socket to one broker. It starts to connect and log in at once, and is never reopened. */
export class Link {
  readonly address: string;
  pendingRequests = 0;
  isClosed = false;
  private readonly connection: Connection;
  private readonly requestTimeoutMs: number;
  private readonly versions: Promise<Map<number, { minVersion: number; maxVersion: number }>>;

  constructor(broker: BrokerAddress, access: KafkaAccess, options: LinkOptions) {
    this.address = broker.host.includes(':') ? `[${broker.host}]:${broker.port}` : `${broker.host}:${broker.port}`;
    this.requestTimeoutMs = options.requestTimeout;
    this.connection = new JoiningConnection('topicwise', options);
    this.connection.on('error', () => this.close()).on('close', () => this.close());
    this.versions = this.open(broker, access, options.connectTimeout);
  }

  /** Sends the best version that the broker has. Errors of single items stay in the reply, for the caller to read. */
  async send<Args extends unknown[], Reply>(candidates: Versions<Args, Reply>, args: Args): Promise<Reply> {
    this.pendingRequests++;
    try {
      const offered = (await this.versions).get(candidates[0].key);
      const api = candidates.find(
        ({ version }) => offered && offered.minVersion <= version && version <= offered.maxVersion,
      );
      if (!api) throw this.unsupported(candidates[0].key);
      return await api.async(this.connection, ...args).catch((error: unknown) => {
        if (error instanceof ResponseError) return error.response as Reply;
        throw this.noReply(api.key, error);
      });
    } finally {
      this.pendingRequests--;
    }
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    // Only an error ends the library's connect timer, and only its own close ends its login timer.
    this.connection.socket.on('error', () => {}).destroy(new Error('Connection closed'));
    this.connection.socket.once('close', () => this.connection.close(() => {}));
    if (this.connection.status === 'closed') this.connection.close(() => {});
  }

  private async open(broker: BrokerAddress, access: KafkaAccess, timeoutMs: number): Link['versions'] {
    const errors: unknown[] = [];
    let foreignReply: Buffer | undefined;
    const connected = new Promise<void>((resolve, reject) => {
      this.connection.connect(broker.host, broker.port, (error) => (error ? reject(error) : resolve()));
    });
    const { socket } = this.connection;
    socket.prependOnceListener('error', (error) => errors.push(error));
    socket.once('data', (chunk: Buffer) => {
      if (chunk.length < 4 || chunk.readUInt32BE(0) <= LARGEST_FIRST_REPLY_BYTES) return;
      foreignReply = chunk;
      this.close();
    });
    const timer = setTimeout(() => socket.destroy(new Error('Connecting timed out')), timeoutMs);
    try {
      await connected;
      // The oldest version that MSK Serverless offers.
      const { apiKeys } = await apiVersionsV2.api.async(this.connection, '', '');
      return new Map(apiKeys.map((api) => [api.apiKey, api]));
    } catch (error) {
      this.close();
      throw diagnose({ address: this.address, access, timeoutMs, errors: [error, ...errors], foreignReply });
    } finally {
      clearTimeout(timer);
    }
  }

  private unsupported(apiKey: number): SourceError {
    return new SourceError(
      'failed',
      `The broker at ${this.address} offers no version of ${apiNameOf(apiKey)} that Topicwise speaks.`,
      'Some managed services and older brokers leave this call out. Nothing on your side can turn it on.',
      { code: 'UNSUPPORTED_VERSION' },
    );
  }

  private noReply(apiKey: number, error: unknown): SourceError {
    const request = `${apiNameOf(apiKey)} to ${this.address}`;
    this.close();
    if (isTimeout(error)) {
      const message = `${request} got no answer within ${this.requestTimeoutMs / 1000} s.`;
      return new SourceError('failed', message, CHECK_BROKERS, { code: 'REQUEST_TIMED_OUT', outcomeUnknown: true });
    }
    const message = `${request} got no usable answer: ${messageOf(error)}.`;
    return new SourceError('failed', message, CHECK_BROKERS, { code: CONNECTION_LOST, outcomeUnknown: true });
  }
}

function apiNameOf(apiKey: number): string {
  return protocolAPIsById[apiKey] ?? `request ${apiKey}`;
}
