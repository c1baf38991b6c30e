import type { HttpPool } from '../http/pool.ts';
import { writerFor } from '../http/writer.ts';

const SLACK_ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** The address is the secret, so it stands in the base URL, of which messages show only the host. */
export function postMessage(http: HttpPool, url: string, text: string): Promise<void> {
  const setting = 'RETIRE_WEBHOOK_URL';
  const webhook = http.reader({
    name: 'The webhook',
    url,
    credentials: undefined,
    urlSetting: setting,
    credentialSettings: setting,
    whenDenied: `Check ${setting}.`,
  });
  // Unescaped, an owner called <!channel> would page everyone.
  const json = { text: text.replace(/[&<>]/g, (character) => SLACK_ESCAPES[character] ?? '') };
  return writerFor(webhook).send('POST', '', { json, query: Object.fromEntries(new URL(url).searchParams) });
}
