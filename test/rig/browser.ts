import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium, type LaunchOptions } from 'playwright-core';
import { findOnPath, unpackWithDependencies } from './debian.ts';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

/** The browser must call nobody by itself, and no name but localhost resolves in it. */
const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--disable-gpu',
  '--no-first-run',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
];

/** Headless Chromium: the one that CHROMIUM names, else the one on PATH, else Debian's, unpacked into the cache. */
export async function startBrowser(): Promise<Browser> {
  const executablePath = process.env.CHROMIUM || PROGRAMS.map(findOnPath).find(Boolean);
  return chromium.launch({ args: QUIET, ...(executablePath ? { executablePath } : await unpackedChromium()) });
}

async function unpackedChromium(): Promise<LaunchOptions> {
  const root = await unpackWithDependencies('chromium', ['chromium', 'chromium-common', 'fonts-dejavu-core']);
  const libraries = ['usr/lib', 'lib']
    .map((folder) => join(root, folder))
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder).flatMap((name) => (name.includes('-linux-') ? join(folder, name) : [])))
    .flatMap((folder) => [folder, join(folder, 'pulseaudio'), join(folder, 'nss')]);
  return {
    executablePath: join(root, 'usr/lib/chromium/chromium'),
    env: {
      ...process.env,
      LD_LIBRARY_PATH: libraries.join(delimiter),
      // Fontconfig looks for fonts under this folder, and Chromium needs at least one.
      XDG_DATA_HOME: join(root, 'usr/share'),
      ...(existsSync('/etc/fonts') ? {} : { FONTCONFIG_PATH: join(root, 'etc/fonts') }),
    },
  };
}
