import type { Command } from '../command.ts';

export const costCommands: Command[] = [];
