export const EXIT = { done: 0, failed: 1, usage: 2, partial: 3, unsafe: 4 } as const;
