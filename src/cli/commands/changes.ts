import type { Command } from '../command.ts';

export const changeCommands: Command[] = [];
