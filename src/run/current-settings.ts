import { messageOf } from '../model/errors.ts';
import { loadSettings } from '../settings/load.ts';
import { userFilesVersion } from '../settings/user-file.ts';
import type { Run } from './run.ts';

/** The same run under its settings file as it is now. The workspace stays. */
export function withFileReread(run: Run): Run {
  const { file, flags, env } = run.settings;
  if (file === undefined) return run;
  const { settings, clusterEntries } = loadSettings({ flags: { ...flags, '--config': file }, env });
  return { ...run, settings, clusterEntries };
}

/**
 * For a long-lived process: gives the run under the files as they are, reading them again only after an edit.
 * While the settings file does not load, as in the middle of an edit, the last one that did stays in force.
 */
export function followingFiles(first: Run): () => Run {
  let [run, version] = [first, userFilesVersion()];
  return () => {
    const latest = userFilesVersion();
    if (latest === version) return run;
    version = latest;
    try {
      run = withFileReread(run);
    } catch (error) {
      run.log.warn(`${messageOf(error)} The settings stay as they were.`);
    }
    return run;
  };
}
