import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** A folder of src imports only from the rows below its own. */
const LAYERS = [
  ['vscode', 'headless'],
  ['session'],
  ['memory'],
  ['agents'],
  ['goal', 'mcp', 'languages', 'web', 'external'],
  ['runtime'],
  ['loop', 'verify'],
  ['tools'],
  ['draft', 'guard', 'model'],
  ['exec'],
  ['store', 'secrets', 'net', 'media'],
  ['platform'],
  ['base', 'text'],
  ['protocol'],
];

const noEditor = { regex: '^vscode$', message: 'Only src/vscode may import vscode.' };
const noWebview = { regex: '^(\\.\\./|\\./)+webview/', message: 'The webview is browser code.' };

const restrict = (files, patterns) => ({ files: [files], rules: { 'no-restricted-imports': ['error', { patterns }] } });

const layerRules = LAYERS.flatMap((row, index) =>
  row.map((folder) => {
    const notBelow = [...LAYERS.slice(0, index + 1).flat(), 'index\\.js'].filter((other) => other !== folder);
    const upward = {
      regex: `^(\\.\\./)+(${notBelow.join('|')})(/|$)`,
      message: `${folder} imports only from layers below it.`,
    };
    return restrict(`src/${folder}/**`, folder === 'vscode' ? [upward, noWebview] : [upward, noEditor, noWebview]);
  }),
);

export default defineConfig(
  globalIgnores(['dist', 'out', '.vscode-test']),
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error', 'prefer-const': 'error' } },
  { files: ['test/**'], languageOptions: { globals: globals.mocha } },
  {
    files: ['src/**/*.{ts,tsx}'],
    // The rules that need types are in .oxlintrc.json, since oxlint runs them in a tenth of the time.
    extends: [typescript.configs.strict],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/platform/platform.ts'],
    rules: {
      'no-restricted-properties': [
        'error',
        { object: 'process', property: 'platform', message: 'Ask `platform`, from src/platform.' },
      ],
      'no-restricted-globals': ['error', { name: 'fetch', message: 'It knows no proxy. Use src/net.' }],
    },
  },
  ...layerRules,
  restrict('src/index.ts', [
    noEditor,
    noWebview,
    { regex: '^\\./vscode/', message: 'The library is free of the editor.' },
  ]),
  restrict('src/webview/**', [
    noEditor,
    {
      regex: `^(node:|(\\.\\./)+(${LAYERS.slice(0, -1).flat().join('|')})/)`,
      message: 'The webview shares only src/protocol with the host.',
    },
  ]),
);
