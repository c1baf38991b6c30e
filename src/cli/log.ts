import { appendFileSync } from 'node:fs';
import { messageOf } from '../model/errors.ts';
import { scrub } from '../model/secrets.ts';
import { isoTime } from '../model/time.ts';
import { formatCount } from '../text/format.ts';
import { LOG_LEVELS, type Log, type LogLevel } from '../text/log.ts';
import { printable } from './terminal.ts';

const BAR_WIDTH = 24;
const PROGRESS_EVERY_MS = { terminal: 100, elsewhere: 10_000 };
const MAX_LINES_BEFORE_FILE = 1000;
const PREFIXES: Record<LogLevel, string> = { debug: '', info: '', warn: 'Warning: ', error: 'Error: ' };

/** Writes to stderr, and to a log file once a command names one. */
export class TerminalLog implements Log {
  level: LogLevel = 'info';
  #file: string | undefined;
  #linesBeforeFile: string[] = [];
  #barShown = false;
  #progressAt = Date.now();

  readonly debug = (message: string): void => this.#write('debug', message);
  readonly info = (message: string): void => this.#write('info', message);
  readonly warn = (message: string): void => this.#write('warn', message);
  readonly error = (message: string): void => this.#write('error', message);

  progress(label: string, done: number, total: number): void {
    const { isTTY, columns } = process.stderr;
    if (done >= total) this.clearBar();
    if (done >= total || !this.#shows('info')) return;
    if (Date.now() - this.#progressAt < PROGRESS_EVERY_MS[isTTY ? 'terminal' : 'elsewhere']) return;
    this.#progressAt = Date.now();
    const text = `${label}: ${formatCount(done)} of ${formatCount(total)}`;
    if (isTTY) {
      const bar = '█'.repeat(Math.floor((done / total) * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
      process.stderr.write(`\r\x1b[K${printable(`${bar} ${text}`).slice(0, (columns || 80) - 1)}`);
      this.#barShown = true;
    } else this.info(text);
  }

  copyTo(path: string): void {
    this.#file = path;
    this.#append(this.#linesBeforeFile.splice(0).join(''));
  }

  clearBar(): void {
    if (this.#barShown) process.stderr.write('\r\x1b[K');
    this.#barShown = false;
  }

  /** For the log file alone: what the terminal has been shown in another way. */
  record(level: LogLevel, message: string): void {
    const line = `${isoTime(Date.now())} ${level.toUpperCase()} ${printable(scrub(message))}\n`;
    if (this.#file !== undefined) this.#append(line);
    else if (this.#linesBeforeFile.length < MAX_LINES_BEFORE_FILE) this.#linesBeforeFile.push(line);
  }

  #shows(level: LogLevel): boolean {
    return LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(this.level);
  }

  #write(level: LogLevel, message: string): void {
    if (!this.#shows(level)) return;
    this.clearBar();
    process.stderr.write(`${PREFIXES[level]}${printable(scrub(message))}\n`);
    this.record(level, message);
  }

  #append(text: string): void {
    const file = this.#file;
    try {
      if (file !== undefined) appendFileSync(file, text);
    } catch (error) {
      this.#file = undefined;
      this.warn(`The log file ${file} cannot be written: ${messageOf(error)}.`);
    }
  }
}
