import { outlookOf } from '../workflows/outlook/index.ts';
import type { OutlookView, ViewParameters } from './shapes.ts';
import type { Snapshot } from './snapshot.ts';

export async function outlookView({ run, book }: Snapshot, { month }: ViewParameters['outlook']): Promise<OutlookView> {
  return { outlook: await outlookOf(run, book, month) };
}
