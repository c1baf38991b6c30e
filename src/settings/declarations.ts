import { z } from 'zod';
import { SettingGroup } from './setting.ts';
import { path, structure } from './types.ts';

const words = z.string().trim().min(1);
const entry = z.strictObject({ path: words, cluster: words.optional() });

export type DeclarationEntry = z.infer<typeof entry>;

export const declarationSettings = new SettingGroup('Topics declared in Git', {
  entries: {
    yaml: 'declarations',
    type: structure('entries', z.array(entry)),
    help: 'Where topics are declared: a list of `path` (a folder, or the output of `terraform show -json`) and `cluster`, which may be left out if there is only one. Those of a cluster add to those at the top level.',
  },
});

export const patchSettings = new SettingGroup('Changing declared topics', {
  file: {
    flag: '--patch',
    type: path,
    help: 'Write the changes to declared topics to this file, as a diff for `git apply`.',
  },
});
