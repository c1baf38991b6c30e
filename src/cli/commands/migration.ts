import type { Command } from '../command.ts';

export const migrationCommands: Command[] = [];
