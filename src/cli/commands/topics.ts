import type { Command } from '../command.ts';

export const topicCommands: Command[] = [];
