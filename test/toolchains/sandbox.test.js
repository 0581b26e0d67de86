// Real package managers in the sandbox, with the user's own caches and registries.
import assert from 'node:assert/strict';
import { execa } from 'execa';
import { answering } from '../support/machine.js';
import { Project } from '../support/project.js';
import { shell } from '../support/script.js';
import { afterRun } from '../support/session.js';
import './toolchains.js';

const security = { requireApproval: true };

describe('in the sandbox', () => {
  for (const [name, files, install, use] of [
    ['npm install', { 'package.json': '{}' }, 'npm install ms@2.1.3', `node -p "require('ms')(42000)"`],
    ['pnpm add', { 'package.json': '{}' }, 'pnpm add ms@2.1.3', `node -p "require('ms')(42000)"`],
    [
      'pip install',
      {},
      'python3 -m venv .venv && .venv/bin/pip install -q cowsay',
      '.venv/bin/python -c "import cowsay; print(42)"',
    ],
  ]) {
    it(`${name} works with one approval, and what it installed runs with none`, async () => {
      const approve = answering(true);
      const { model, project, before } = await afterRun({
        files: { '.gitignore': 'node_modules\n.venv\n', ...files },
        security,
        approve,
        script: [shell(install, { network: true }), shell(use)],
      });
      assert.match(model.results()[0], /\[exit code 0\]/);
      assert.match(model.results()[1], /^42/);
      assert.deepEqual([approve.asked.length, project.snapshot()], [1, before]);
    });
  }

  it('pnpm adds to what the user has installed', async () => {
    const project = new Project({ '.gitignore': 'node_modules\n', 'package.json': '{}' });
    await execa({ cwd: project.cwd })`pnpm add ms@2.1.3`;
    const { model, pending } = await afterRun({ project, script: [shell('pnpm add picocolors@1', { network: true })] });
    assert.match(model.results()[0], /\[exit code 0\]/);
    assert.deepEqual(await pending(), ['modified package.json', 'modified pnpm-lock.yaml']);
  });

  for (const command of [
    'npm install --prefer-online ms@0.7.3',
    'python3 -m venv /tmp/env && /tmp/env/bin/pip install cowsay',
  ]) {
    it(`${command} fails without the network, and the model is told what to set`, async () => {
      const { model } = await afterRun({
        files: { 'package.json': '{}' },
        security,
        script: [shell(command, { timeout: 60 })],
      });
      assert.match(model.results()[0], /\[exit code 1\]\n\[The sandbox kept it from .* set hosts/);
    });
  }

  for (const [command, files] of Object.entries({
    'cargo test': {
      'Cargo.toml': '[package]\nname = "a"\nedition = "2021"\n',
      'src/lib.rs': '#[test]\nfn passes() {}\n',
    },
    'go test ./...': {
      'go.mod': 'module a\n',
      'a_test.go': 'package a\nimport "testing"\nfunc TestA(*testing.T) {}\n',
    },
  })) {
    it(`${command} runs unasked`, async () => {
      const { model } = await afterRun({
        files: { '.gitignore': 'target\n', ...files },
        security,
        script: [shell(command)],
      });
      assert.match(model.results()[0], /\bok\b[^]*\[exit code 0\]/);
    });
  }
});
