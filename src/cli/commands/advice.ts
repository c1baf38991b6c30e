import { placeNames } from '../../collect/place-names.ts';
import { adviceOutputSettings, adviceSettings } from '../../settings/advice.ts';
import {
  backupSettings,
  changeSettings,
  discardSettings,
  listSettings,
  quietSettings,
} from '../../settings/changes.ts';
import { patchSettings } from '../../settings/declarations.ts';
import { topicEvidenceSettings } from '../../settings/topic-evidence.ts';
import { askForYes, resultOf } from '../change-result.ts';
import type { Command } from '../command.ts';
import { renderAdvice } from '../render/advice.ts';
import { renderSavings } from '../render/savings.ts';
import { estateSettings } from './scan.ts';

export const adviceCommands: Command[] = [
  {
    name: 'advise',
    summary: 'Find savings on what is still in use. Changes nothing.',
    description: 'Prices each change from the bill, counts overlapping savings once, and writes advice.csv.',
    settings: [adviceOutputSettings, ...estateSettings],
    async run(run) {
      const { advise } = await import('../../workflows/advise/advise.ts');
      const result = await advise(run);
      return { json: result, text: renderAdvice(result, placeNames(run).of), gaps: result.gaps };
    },
  },
  {
    name: 'advise apply',
    summary: 'Shorten retention as advice.csv proposes, after checking again that no reader needs more.',
    description: 'A shorter retention destroys records, so they are backed up first.',
    settings: [
      listSettings,
      ...changeSettings,
      backupSettings,
      discardSettings,
      quietSettings,
      patchSettings,
      adviceSettings,
      ...topicEvidenceSettings,
    ],
    run: async (run) =>
      resultOf(await (await import('../../workflows/changes/apply-advice.ts')).applyAdvice(run, askForYes)),
  },
  {
    name: 'savings',
    summary: 'Show everything removed or resized, with what was expected and what the bill shows.',
    description: 'It reads the workspace alone. `topicwise scan` or `topicwise cost sync` brings the bill up to date.',
    settings: [],
    async run(run) {
      const result = await (await import('../../workflows/savings.ts')).showSavings(run);
      return { json: result, text: renderSavings(result) };
    },
  },
];
