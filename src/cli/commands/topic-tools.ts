import type { Command } from '../command.ts';

export const topicToolCommands: Command[] = [];
