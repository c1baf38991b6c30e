import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

function manifestIn(folder) {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
}

/** The packages that these bundled modules came from, each version once. */
export function packagesOf(moduleIds) {
  const folders = new Set(
    moduleIds.flatMap((id) => /^[^\0]*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(id) ?? []),
  );
  const packages = [...folders].sort().map((folder) => ({ ...manifestIn(folder), folder }));
  return [...new Map(packages.map((one) => [purlOf(one), one])).values()];
}

/** Their licences, which must travel with the bundle. */
export function noticesFor(packages) {
  const notices = packages.map(({ name, version, license, folder }) => {
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [
      `${name} ${version} (${license})`,
      ...files.map((file) => readFileSync(join(folder, file), 'utf8').trim()),
    ].join('\n\n');
  });
  return `${['Topicwise bundles these packages.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}

/** A CycloneDX list of them, since scanners see only what npm installs. It has no date, so that builds can be compared. */
export function billOfMaterials(packages) {
  const product = componentOf(manifestIn('.'), 'application');
  const components = packages.map((one) => componentOf(one, 'library'));
  const bom = {
    bomFormat: 'CycloneDX',
    specVersion: '1.5',
    version: 1,
    metadata: { component: product },
    components,
    dependencies: [{ ref: product.purl, dependsOn: components.map(({ purl }) => purl) }],
  };
  return `${JSON.stringify(bom, null, 2)}\n`;
}

function componentOf(manifest, type) {
  const { name, version, license } = manifest;
  const purl = purlOf(manifest);
  const licenses = typeof license === 'string' ? [{ expression: license }] : undefined;
  return { type, 'bom-ref': purl, name, version, licenses, purl };
}

function purlOf({ name, version }) {
  return `pkg:npm/${name.replace('@', '%40')}@${encodeURIComponent(version)}`;
}
