import { createHash } from 'node:crypto';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { strToU8, zipSync } from 'fflate';

/** Writes a pure Python wheel of one module, and gives its entry for a lock file. */
function writeWheel(folder, name, source, depends = []) {
  const info = `${name}-1.0.dist-info`;
  const files = {
    [`${name}/__init__.py`]: source,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/RECORD`]: '',
  };
  const bytes = zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])));
  const file = `${name}-1.0-py3-none-any.whl`;
  writeFileSync(`${folder}/${file}`, bytes);
  const sha256 = createHash('sha256').update(bytes).digest('hex');
  const kind = { install_dir: 'site', package_type: 'package' };
  return { name, version: '1.0', file_name: file, sha256, imports: [name], depends, ...kind };
}

/** Puts Pyodide where the test server serves it, with wheels of our own, and a copy that cannot make snapshots. */
export function writePythonFiles() {
  const [folder, plain] = ['.build/pyodide', '.build/pyodide-without-snapshots'];
  const filter = (path) => !path.endsWith('package.json'); // which publint would take for one of ours
  for (const to of [folder, plain]) cpSync('node_modules/pyodide', to, { recursive: true, filter });

  const lock = JSON.parse(readFileSync(`${folder}/pyodide-lock.json`, 'utf8'));
  lock.packages.inner = writeWheel(folder, 'inner', 'value = 21');
  lock.packages.outer = writeWheel(folder, 'outer', 'import inner\nvalue = 2 * inner.value', ['inner']);
  lock.packages.altered = { ...writeWheel(folder, 'altered', ''), sha256: '0'.repeat(64) };
  writeFileSync(`${folder}/pyodide-lock.json`, JSON.stringify(lock));
  writeWheel(folder, 'listed', 'value = "listed"');

  const script = `${plain}/pyodide.asm.mjs`;
  writeFileSync(script, readFileSync(script, 'utf8').replaceAll('makeMemorySnapshot', 'renamedSinceThen'));
}
