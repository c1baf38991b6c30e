import type { Command } from '../command.ts';

export const scanCommands: Command[] = [];
