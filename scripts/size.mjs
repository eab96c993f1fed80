// What an entry adds to an application: all its exports, minified and gzipped, with everything but optional peers.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { build } from 'vite';

const { peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

export async function gzippedSize(source) {
  const { output } = await build({
    configFile: false,
    logLevel: 'error',
    build: {
      write: false,
      target: 'es2022',
      modulePreload: false,
      rolldownOptions: {
        input: source,
        preserveEntrySignatures: 'strict',
        external: (id) => Object.keys(peerDependencies).some((peer) => id === peer || id.startsWith(`${peer}/`)),
      },
    },
  });
  return gzipSync(output.map(({ code }) => code).join(''), { level: 9 }).length;
}
