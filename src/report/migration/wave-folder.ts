import { readdir, readFile, realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { UsageError } from '../../model/errors.ts';
import type { WavePlan } from '../../model/waves.ts';
import { type OutputFile, writeOutputs } from '../output-file.ts';
import { type KcpManifest, MANIFEST_MARK, manifestOf } from './kcp-manifest.ts';
import { labelOf, runbook, wavesYaml } from './wave-files.ts';

const [PLAN, RUNBOOK, MANIFESTS] = ['waves.yaml', 'runbook.md', 'kcp'];
const MOVE_IT = 'Move it, or choose another --out folder.';

/** Throws if the run would replace or remove one of its own inputs, or a manifest that it did not write. */
export async function refuseToOverwrite(folder: string, inputs: string[]): Promise<void> {
  const real = (path: string): Promise<string> => realpath(path).catch(() => resolve(path));
  const earlier = await earlierManifests(folder);
  const outputs = new Set(await Promise.all([join(folder, PLAN), join(folder, RUNBOOK), ...earlier].map(real)));
  for (const input of inputs) {
    if (outputs.has(await real(input))) throw new UsageError(`${input} would be replaced by this run.`, MOVE_IT);
  }
  for (const path of earlier) {
    if ((await readFile(path, 'utf8')).startsWith(MANIFEST_MARK)) continue;
    throw new UsageError(`${path} was not written by Topicwise, and this run would replace it.`, MOVE_IT);
  }
}

/** Gives the paths of the manifests. Those of an earlier plan are removed, since one of them could split a group. */
export async function writeWaveFolder(
  folder: string,
  plan: WavePlan,
  manifest: KcpManifest | undefined,
): Promise<string[]> {
  const manifests = manifest ? manifestFiles(plan, manifest) : [];
  const files = [
    { name: PLAN, content: wavesYaml(plan) },
    { name: RUNBOOK, content: runbook(plan, manifest !== undefined) },
    ...manifests,
  ];
  await writeOutputs(folder, files, await earlierManifests(folder));
  return manifests.map(({ name }) => join(folder, name));
}

function manifestFiles(plan: WavePlan, manifest: KcpManifest): OutputFile[] {
  return plan.waves.map((wave) => {
    const label = labelOf(wave, plan);
    // A manifest can hold credentials.
    return { name: join(MANIFESTS, `${label}.yaml`), content: manifestOf(manifest, wave, label), mode: 0o600 };
  });
}

async function earlierManifests(folder: string): Promise<string[]> {
  const names = await readdir(join(folder, MANIFESTS)).catch(() => []);
  return names.filter((name) => /^wave-\d+\.yaml$/.test(name)).map((name) => join(folder, MANIFESTS, name));
}
