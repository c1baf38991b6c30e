import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import { scratchFolder } from '../support/cli.ts';
import { runProgram } from './cache.ts';
import { findOnPath } from './debian.ts';

const ON_MACOS = '/Applications/LibreOffice.app/Contents/MacOS/soffice';
const INSTALL = 'sudo apt-get install libreoffice-calc-nogui (macOS: brew install --cask libreoffice)';
/** Commas, double quotes and UTF-8; values and not their formatting; every sheet. */
const CSV_FILTER = 'csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,false,false,false,false,-1';
/** Otherwise it may show the results that the file brought along. */
const ALWAYS_RECALCULATE = `<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load"><prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item>
</oor:items>`;

/** Opens workbooks in a real LibreOffice, which calculates their formulas, and gives each one's sheets by name. */
export async function recalculate(...paths: string[]): Promise<Record<string, string[][]>[]> {
  const program = findOnPath('soffice') ?? [ON_MACOS].find((path) => existsSync(path));
  if (!program) throw new Error(`\`npm run test:office\` needs LibreOffice. Install it with: ${INSTALL}`);
  const [folder, home] = [scratchFolder(), scratchFolder()];
  mkdirSync(join(home, 'user'));
  writeFileSync(join(home, 'user/registrymodifications.xcu'), ALWAYS_RECALCULATE);
  const profile = `-env:UserInstallation=${pathToFileURL(home)}`;
  await runProgram(program, [profile, '--headless', '--convert-to', CSV_FILTER, '--outdir', folder, ...paths]);
  const files = readdirSync(folder);
  if (files.length === 0)
    throw new Error(`\`npm run test:office\` needs LibreOffice Calc. Install it with: ${INSTALL}`);
  return paths.map((path) => {
    const prefix = `${basename(path, '.xlsx')}-`;
    const sheets = files.filter((file) => file.startsWith(prefix));
    return Object.fromEntries(
      sheets.map((file) => [basename(file.slice(prefix.length), '.csv'), parse(readFileSync(join(folder, file)))]),
    );
  });
}
