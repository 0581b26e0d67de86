import assert from 'node:assert/strict';
import { installsFor } from '../../../src/draft/review/installs.js';
import { Project } from '../../support/project.js';

const json = (value) => JSON.stringify(value, undefined, 2);
const LOCKED = { '': { version: '1.0.0' }, 'packages/a': { version: '1.0.0' }, 'node_modules/x': { version: '7.7' } };

// In each file, 1.0.0 is something of the project's own, and 7.7 belongs to a dependency.
const FILES = [
  ['package.json', json({ version: '1.0.0', dependencies: { x: '7.7' } })],
  ['package-lock.json', json({ version: '1.0.0', packages: LOCKED })],
  ['bun.lock', '{\n  "workspaces": { "a": {\n    "version": "1.0.0",\n  } },\n  "packages": { "x": ["x@7.7"] },\n}\n'],
  [
    'pyproject.toml',
    '[tool.poetry]\nversion = "1.0.0"\n\n[tool.poetry.dependencies.x]\nversion = "7.7"\n',
    'of Poetry',
  ],
  [
    'pyproject.toml',
    `[project]
version = "1.0.0"
description = """
[new] in 1.0.0
"""
classifiers = [
  "Since :: 1.0.0",
]
dependencies = [
  "x[all]>=7.7", # since 1.0.0
]

[project.urls]
changes = "https://example.com/1.0.0"

[tool.ruff]
required-version = "1.0.0"
`,
    'of the standard',
  ],
  ['pyproject.toml', '[tool.mypy]\nx = "1.0.0"\n[dependency-groups]\ndev = ["x==7.7"]\n', 'with groups'],
  ['pyproject.toml', '# 1.0.0\n[tool.uv.sources]\nx = { git = "https://example.com/x#7.7" }\n', 'with sources'],
  [
    'uv.lock',
    '[[package]]\nversion = "1.0.0"\nsource = { editable = "." }\n\n[[package]]\nversion = "7.7"\nsource = { registry = "r" }\n',
  ],
  ['requirements.txt', '# For 1.0.0\nx @ https://example.com/x#7.7  # since 1.0.0\n'],
  ['Gemfile', "# For 1.0.0\ngem 'x', '7.7'\n"],
  ['Gemfile.lock', 'PATH\n  remote: .\n  specs:\n    own (1.0.0)\n\nGEM\n  remote: r\n  specs:\n    x (7.7)\n'],
  ['composer.json', json({ version: '1.0.0', require: { x: '7.7' } })],
];

describe('an install', () => {
  const markers = { 'package.json': '{}', 'poetry.lock': '', Gemfile: '' };

  for (const [path, text, kind = ''] of FILES) {
    it(`is called for by a dependency in ${`${path} ${kind}`.trim()}, and not by the project's own version`, () => {
      const root = new Project(markers).cwd;
      const version = (content) => ({ type: 'file', bytes: Buffer.from(content) });
      const countAfter = (from, to) =>
        installsFor(root, [{ path, base: version(text), draft: version(text.replaceAll(from, to)) }]).length;
      assert.deepEqual([countAfter('1.0.0', '1.0.1'), countAfter('7.7', '7.8')], [0, 1]);
    });
  }
});
