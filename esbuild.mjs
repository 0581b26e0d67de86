// Builds the library, the command, the extension and the chat page into dist/.
import fs from 'node:fs';
import path from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { build } from 'esbuild';
import { execa } from 'execa';
import { writePolicySchemas } from './scripts/policy-schemas.js';
import { thirdPartyNotices } from './scripts/third-party-notices.js';

const common = { bundle: true, metafile: true, logLevel: 'warning' };
const forNode = { ...common, platform: 'node', target: 'node20', loader: { '.md': 'text', '.wasm': 'binary' } };

/** The main file of jsonc-parser loads its parts in a way that cannot be bundled. */
const alias = { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' };

/**
 * The library holds its other packages, which as several hundred files would take most of a cold start. These are a
 * program, or are loaded only by what needs them.
 */
const INSTALLED = [
  ...['@vscode/ripgrep', '@modelcontextprotocol/client', 'node-html-markdown', 'minisearch', 'stemmer'],
  ...['commander', 'bullmq', 'ioredis', 'hono', '@hono/node-server', 'rate-limiter-flexible'],
  ...[
    '@pydantic/genai-prices',
    'fast-xml-parser',
    'yaml',
    'iconv-lite',
    '@anthropic-ai/sdk',
    '@agentclientprotocol/sdk',
  ],
];

/** Puppeteer loads these only to download a browser, or to reach one in a way that Tiller does not use. */
const leaveUnusedOut = {
  name: 'leave-unused-out',
  setup: (builder) =>
    builder.onResolve(
      { filter: /^@puppeteer\/browsers$|\/(bidi|NodeWebSocketTransport|LaunchOptions)\.js$/ },
      ({ kind, importer }) =>
        kind === 'dynamic-import' && importer.includes('puppeteer-core') ? { external: true } : undefined,
    ),
};

const library = {
  ...forNode,
  entryPoints: { index: 'src/index.ts', cli: 'src/headless/cli.ts' },
  outdir: 'dist',
  splitting: true,
  format: 'esm',
  external: INSTALLED,
  plugins: [leaveUnusedOut],
  // Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  alias,
  banner: {
    js: "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);",
  },
};

/** Packages that most sessions never need. The extension loads them from bundles of their own. */
const LAZY = {
  'mcp-client': '@modelcontextprotocol/client',
  'mcp-stdio': '@modelcontextprotocol/client/stdio',
  'html-to-markdown': 'node-html-markdown',
  anthropic: '@anthropic-ai/sdk',
  acp: '@agentclientprotocol/sdk',
  puppeteer: 'puppeteer-core/lib/esm/puppeteer/puppeteer-core-browser.js',
};
const leaveLazyOut = {
  name: 'leave-lazy-out',
  setup(builder) {
    for (const [name, specifier] of Object.entries(LAZY))
      builder.onResolve({ filter: new RegExp(`^${specifier}$`) }, () => ({
        path: `./lazy/${name}.js`,
        external: true,
      }));
  },
};

/** What activates is small. It loads the workbench on first use. */
const leaveWorkbenchOut = {
  name: 'leave-workbench-out',
  setup: (builder) =>
    builder.onResolve({ filter: /^\.\/workbench\.js$/ }, ({ kind }) =>
      kind === 'dynamic-import'
        ? { path: './workbench.cjs', external: true }
        : { errors: [{ text: 'This would load the workbench at activation. Use `import type` or `import()`.' }] },
    ),
};

const workbench = {
  ...forNode,
  entryPoints: ['src/vscode/workbench.ts'],
  outfile: 'dist/workbench.cjs',
  format: 'cjs',
  external: ['vscode'],
  plugins: [leaveLazyOut],
  alias: { ...alias, '@vscode/ripgrep': './src/vscode/shipped-ripgrep.ts' },
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: "const bundleUrl = require('node:url').pathToFileURL(__filename);" },
  minify: true,
  keepNames: true,
  // THIRD-PARTY-NOTICES.txt has the licences.
  legalComments: 'none',
};
const extension = {
  ...workbench,
  entryPoints: ['src/vscode/extension.ts'],
  outfile: 'dist/extension.cjs',
  plugins: [leaveWorkbenchOut],
  // The editor gives its API only to modules that are required.
  supported: { 'dynamic-import': false },
};

const asModule = {
  ...forNode,
  format: 'esm',
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  minify: true,
  keepNames: true,
};
const lazy = {
  ...asModule,
  entryPoints: { ...LAZY, 'html-to-markdown': 'scripts/html-to-markdown.js' },
  outdir: 'dist/lazy',
  plugins: [leaveUnusedOut],
  splitting: true,
};
/** The library and the extension both start these, from the folder that they are in. */
const threads = [
  { ...asModule, entryPoints: ['src/draft/thread/file-thread.ts'], outfile: 'dist/file-thread.js' },
  { ...asModule, entryPoints: ['src/media/media-thread.ts'], outfile: 'dist/media-thread.js', keepNames: false },
];

const webview = {
  ...common,
  entryPoints: {
    main: 'src/webview/main.tsx',
    insights: 'src/webview/insights/main.tsx',
    preview: 'src/webview/preview/main.tsx',
  },
  outdir: 'dist/webview',
  target: 'chrome120',
  loader: { '.ttf': 'file' },
  assetNames: '[name]',
  minify: true,
};

fs.rmSync('dist', { recursive: true, force: true });
const [shipped] = await Promise.all([
  Promise.all([extension, workbench, lazy, webview, ...threads, library].map((options) => build(options))),
  writePolicySchemas('dist/schemas'),
  execa({ preferLocal: true, stdio: 'inherit' })`tsc -p tsconfig.types.json`,
]);

// One character beyond ASCII doubles the memory that Node needs for a whole file. esbuild leaves such characters in
// regular expressions and tagged templates, so a `String.raw` that has one must be the source of a pattern.
const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
for (const file of Object.keys(shipped.at(-1).metafile.outputs))
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escape));

fs.cpSync(rgPath, path.join('dist/bin', path.basename(rgPath)));
const bundled = shipped.flatMap(({ metafile }) => Object.keys(metafile.inputs));
fs.writeFileSync('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices([...bundled, rgPath]));
