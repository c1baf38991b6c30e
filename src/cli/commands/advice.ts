import { placeNames } from '../../collect/place-names.ts';
import { adviceOutputSettings } from '../../settings/advice.ts';
import type { Command } from '../command.ts';
import { renderAdvice } from '../render/advice.ts';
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
];
