export interface Reply {
  status: number;
  headers: Record<string, string>;
  /** Written piece by piece, so that a huge reply is never held whole. */
  chunks: Iterable<string>;
}

/** Ends a request early with the given reply. */
export class Refusal extends Error {
  constructor(readonly reply: Reply) {
    super(`The sandbox answered ${reply.status}.`);
  }
}

const JSON_TYPE = { 'content-type': 'application/json' };
const CHUNK_CHARACTERS = 64 * 1024;

export function jsonText(text: string, status = 200): Reply {
  return { status, headers: JSON_TYPE, chunks: [text] };
}

export function json(body: unknown, status = 200): Reply {
  return jsonText(JSON.stringify(body), status);
}

export function noContent(status = 204): Reply {
  return { status, headers: {}, chunks: [] };
}

export function htmlPage(status: number, title: string): Reply {
  const page = `<html>\n<head><title>Error ${status} ${title}</title></head>\n<body><h2>HTTP ERROR ${status} ${title}</h2></body>\n</html>\n`;
  return { status, headers: { 'content-type': 'text/html;charset=utf-8' }, chunks: [page] };
}

/** `envelope` with a `data` array, streamed from rows that are already JSON text. */
export function streamedList(envelope: object, rows: Iterable<string>): Reply {
  function* chunks(): Generator<string> {
    let pending = JSON.stringify({ ...envelope, data: [] }).slice(0, -']}'.length);
    let separator = '';
    for (const row of rows) {
      pending += separator + row;
      separator = ',';
      if (pending.length < CHUNK_CHARACTERS) continue;
      yield pending;
      pending = '';
    }
    yield `${pending}]}`;
  }
  return { status: 200, headers: JSON_TYPE, chunks: chunks() };
}

export function withHeaders(reply: Reply, headers: Record<string, string>): Reply {
  return { ...reply, headers: { ...reply.headers, ...headers } };
}
