import { rootCertificates } from 'node:tls';
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { UsageError } from '../../model/errors.ts';
import { isLoopback } from './loopback.ts';

export interface NetworkOptions {
  env: Record<string, string | undefined>;
  /** Private authorities, as PEM. */
  ca: string | undefined;
}

/** As for curl and Python, `host:port` alone means http. The value is not shown, since it can hold a password. */
function proxyUrl(name: string, value: string): string {
  const url = value === '' || value.includes('://') ? value : `http://${value}`;
  if (url === '' || (/^https?:/i.test(url) && URL.canParse(url))) return url;
  throw new UsageError(`${name} is not the address of an HTTP proxy.`, 'Write it as http://host:port.');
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
    const proxy = (name: string): string => proxyUrl(name, variable(name));
    const proxies = { httpProxy: proxy('HTTP_PROXY'), httpsProxy: proxy('HTTPS_PROXY') };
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
