import { rootCertificates } from 'node:tls';
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { isLoopback } from './loopback.ts';

export interface NetworkOptions {
  env: Record<string, string | undefined>;
  /** Private authorities, as PEM. */
  ca: string | undefined;
}

/** Connection pools. This machine is always reached directly, so its plain-text credentials never pass a proxy. */
export class Dispatchers {
  readonly #direct: Dispatcher;
  readonly #outside: Dispatcher;

  constructor({ env, ca }: NetworkOptions) {
    const tls = ca === undefined ? {} : { ca: [...rootCertificates, ca] };
    // Our own deadline covers the whole exchange.
    const options = { connect: tls, headersTimeout: 0, bodyTimeout: 0 };
    const variable = (name: string): string => env[name.toLowerCase()] || env[name] || '';
    const proxies = { httpProxy: variable('HTTP_PROXY'), httpsProxy: variable('HTTPS_PROXY') };
    this.#direct = new Agent(options);
    this.#outside =
      proxies.httpProxy || proxies.httpsProxy
        ? new EnvHttpProxyAgent({
            ...options,
            ...proxies,
            noProxy: variable('NO_PROXY'),
            requestTls: tls,
            proxyTls: tls,
          })
        : this.#direct;
  }

  for(url: URL): Dispatcher {
    return isLoopback(url) ? this.#direct : this.#outside;
  }

  async close(): Promise<void> {
    await Promise.all([...new Set([this.#direct, this.#outside])].map((dispatcher) => dispatcher.destroy()));
  }
}
