export type HttpCredentials = { key: string; secret: string } | { token: string };

export interface HttpAccess {
  /** The base URL. A path prefix is kept. */
  url: string;
  credentials: HttpCredentials | undefined;
}
