// Makes a fresh clone ready: installs the locked packages if any is missing, and builds if the sources changed.
// It runs before anything is installed, so it uses Node's own modules only.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const BUILD_INPUTS = {
  folders: ['src', 'web', 'scripts'],
  files: ['package-lock.json', 'package.json', 'tsdown.config.ts'],
};
/** The last file that a build writes. */
const LAST_BUILD = 'dist/THIRD-PARTY-NOTICES.txt';

function readJson(path) {
  return JSON.parse(readFileSync(path, 'utf8'));
}

function isInstalled() {
  const { packages } = readJson('package-lock.json');
  return Object.keys({ ...packages[''].dependencies, ...packages[''].devDependencies }).every((name) => {
    const manifest = `node_modules/${name}/package.json`;
    return existsSync(manifest) && readJson(manifest).version === packages[`node_modules/${name}`].version;
  });
}

function isBuilt() {
  if (!existsSync(LAST_BUILD)) return false;
  const sources = BUILD_INPUTS.folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((file) => join(folder, file)),
  );
  return [...sources, ...BUILD_INPUTS.files].every((file) => statSync(file).mtimeMs <= statSync(LAST_BUILD).mtimeMs);
}

function run(what, command) {
  console.error(`${what}...`);
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (!isInstalled())
  run('Installing packages', 'npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error');
if (!isBuilt()) run('Building', 'node scripts/build.js');
