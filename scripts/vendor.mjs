// The packages that the build copies into `dist/vendor`. An import map does not reach a worker, so a page with no
// bundler could not resolve their names.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';

/** Each package, and the file with its licence. */
const VENDORED = {
  comlink: 'node_modules/comlink/LICENSE',
  acorn: 'node_modules/acorn/LICENSE',
  // Its package has no such file.
  '@cfworker/json-schema': 'scripts/licences/cfworker-json-schema.txt',
};

const packageOf = ({ facadeModuleId }) =>
  Object.keys(VENDORED).find((name) => facadeModuleId?.replaceAll('\\', '/').includes(`/node_modules/${name}/`));

export const isExternal = (id) => /^[@\w][^:]*$/.test(id) && !(id in VENDORED);

/** Not under `node_modules`, which npm and many web hosts leave out. */
export function fileNameOf(chunk) {
  const name = packageOf(chunk);
  return name ? `vendor/${name}/${basename(chunk.name)}.js` : '[name].js';
}

/** A comment of the kind that an application's bundler keeps. */
export function noticeOf(chunk) {
  const name = packageOf(chunk);
  if (!name) return '';
  const { version, license } = JSON.parse(readFileSync(`node_modules/${name}/package.json`, 'utf8'));
  return `/*! @license ${name} ${version}, ${license}, reformatted and with unused code left out. See the LICENSE beside this file. */`;
}

export const vendorLicences = () => ({
  name: 'vendor-licences',
  generateBundle() {
    for (const [name, file] of Object.entries(VENDORED)) {
      this.emitFile({ type: 'asset', fileName: `vendor/${name}/LICENSE`, source: readFileSync(file) });
    }
  },
});
