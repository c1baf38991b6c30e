import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';

const [folder] = process.argv.slice(2);
if (folder === undefined) {
  console.error("Name the folder of Confluent's OpenAPI specs: npm run test:contract -- DIR");
  process.exit(2);
}
const env = { ...process.env, SPECS_DIR: resolve(process.env.INIT_CWD ?? '.', folder) };
const { status } = spawnSync('vitest run --project contract', { shell: true, stdio: 'inherit', env });
process.exit(status ?? 1);
