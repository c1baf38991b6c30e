import { hostname, userInfo } from 'node:os';

/** Who is acting, for the record: `user@host`. */
export function actor(): string {
  try {
    return `${userInfo().username}@${hostname()}`;
  } catch {
    // A container can run under a uid that has no name.
    return `uid ${process.getuid?.()}@${hostname()}`;
  }
}
