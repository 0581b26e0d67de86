// Builds the library, the extension and the chat page into dist/.
import fs from 'node:fs';
import path from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { build } from 'esbuild';
import { execa } from 'execa';
import { thirdPartyNotices } from './scripts/third-party-notices.js';

const common = { bundle: true, metafile: true, logLevel: 'warning' };
const forNode = { ...common, platform: 'node', target: 'node20', loader: { '.md': 'text' } };

const library = {
  ...forNode,
  entryPoints: ['src/index.ts'],
  outfile: 'dist/index.js',
  format: 'esm',
  packages: 'external',
};

const extension = {
  ...forNode,
  entryPoints: ['src/vscode/extension.ts'],
  outfile: 'dist/extension.cjs',
  format: 'cjs',
  external: ['vscode'],
  alias: { '@vscode/ripgrep': './src/vscode/shipped-ripgrep.ts' },
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: "const bundleUrl = require('node:url').pathToFileURL(__filename);" },
  minify: true,
  keepNames: true,
};

/** Both of those start it, from the folder that they are in. */
const fileThread = {
  ...forNode,
  entryPoints: ['src/draft/thread/file-thread.ts'],
  outfile: 'dist/file-thread.js',
  format: 'esm',
  banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  minify: true,
  keepNames: true,
};

const webview = {
  ...common,
  entryPoints: ['src/webview/main.tsx'],
  outdir: 'dist/webview',
  target: 'chrome120',
  loader: { '.ttf': 'file' },
  assetNames: '[name]',
  minify: true,
};

fs.rmSync('dist', { recursive: true, force: true });
const [extensionBuild, webviewBuild, threadBuild] = await Promise.all([
  build(extension),
  build(webview),
  build(fileThread),
  build(library),
  execa({ preferLocal: true, stdio: 'inherit' })`tsc -p tsconfig.types.json`,
]);

fs.cpSync(rgPath, path.join('dist/bin', path.basename(rgPath)));
const bundled = [extensionBuild, webviewBuild, threadBuild].flatMap(({ metafile }) => Object.keys(metafile.inputs));
fs.writeFileSync('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices([...bundled, rgPath]));
