import { chmod } from 'node:fs/promises';
import { build } from 'tsdown';

const NAME = 'topicwise-transactions';

/**
 * Builds `migrate transactions` as one file that needs only Node. As `.mjs` it needs no package.json beside it.
 * The other options are those of tsdown.config.ts.
 */
export async function buildStandalone() {
  const bundles = await build({
    entry: 'src/cli/standalone.ts',
    clean: false,
    outputOptions: { codeSplitting: false, entryFileNames: `${NAME}.mjs` },
  });
  await chmod(`dist/${NAME}.mjs`, 0o755);
  return bundles;
}
