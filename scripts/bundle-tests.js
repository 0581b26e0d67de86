// A process that loads TypeScript as it runs is larger, and on Linux each program that it starts costs time in
// proportion to that size. The tests start thousands of programs, so a whole suite runs from a bundle.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

/** Node cannot import this file, so it is bundled even where packages are not. */
const WEBP_DECODER = '@jsquash/webp/codec/dec/webp_dec.wasm';

/** Bundles programs with the source that they import, which they share. Returns the path of each one's bundle. */
export async function bundleTests(name, files, options = { packages: 'external' }) {
  const outdir = path.join('out', `${name}-bundle`);
  const flatName = (file) => file.replace(/^test\/|\.js$/g, '').replaceAll('/', '.');
  fs.rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints: {
      ...Object.fromEntries(files.map((file) => [flatName(file), file])),
      // The source starts these threads from its own folder.
      'file-thread': 'src/draft/thread/file-thread.ts',
      'media-thread': 'src/media/media-thread.ts',
    },
    outdir,
    bundle: true,
    splitting: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    loader: { '.md': 'text', '.wasm': 'binary' },
    alias: { [WEBP_DECODER]: `./node_modules/${WEBP_DECODER}` },
    ...options,
    banner: {
      js: "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);",
    },
    logLevel: 'warning',
  });
  return files.map((file) => path.join(outdir, `${flatName(file)}.js`));
}

/** Bundles a program that a test starts, with its packages too, so that it starts in a fraction of the time. */
export async function bundleProgram(file) {
  const options = { external: ['@vscode/ripgrep'], alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } };
  return (await bundleTests(path.basename(file, '.js'), [file], options))[0];
}
