/** For text that may hold a secret or be no JSON at all: the parser's own message would quote the text around a fault. */
export function parseJsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
