export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** Progress and diagnostics. Lines are scrubbed of secrets on their way out. */
export interface Log extends Record<LogLevel, (message: string) => void> {
  /** A bar on a terminal, and an occasional line elsewhere. */
  progress(label: string, done: number, total: number): void;
  /** From now on, and for the lines so far, also writes to this file. */
  copyTo(path: string): void;
}

function ignore(): void {}

export const silentLog: Log = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  progress: ignore,
  copyTo: ignore,
};
