import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { Grants } from '../../src/guard/grants.js';
import { trustRequest } from '../../src/guard/trust.js';
import { Home } from '../../src/store/home.js';
import { answering } from '../support/machine.js';
import { Project } from '../support/project.js';
import { call, eventually, say } from '../support/script.js';
import { afterRun } from '../support/session.js';

const scripts = (given) => JSON.stringify({ scripts: given });
const tool = { 'tools/s.js': "import './lib/a.js';", 'tools/lib/a.js': '' };

describe('trust in a command', () => {
  for (const [line, files, changed] of [
    ['bash -c "node tools/s.js"', tool, 'tools/lib/a.js'],
    ['sh -c "cd tools && exec node s"', tool, 'tools/s.js'],
    ['npm run mcp', { ...tool, 'package.json': scripts({ mcp: 'npm run -s b', b: 'node tools/s.js' }) }, 'tools/s.js'],
    ['npm run mcp', { ...tool, 'package.json': scripts({ premcp: 'node tools/s.js', mcp: 'true' }) }, 'tools/s.js'],
    ['npm start', { 'package.json': '{}', 'server.js': '' }, 'server.js'],
    ['pnpm --filter a mcp', { 'apps/a/package.json': scripts({ mcp: 'tsx s.ts' }), 'apps/a/s.ts': '' }, 'apps/a/s.ts'],
    ['npm --prefix a run mcp', { 'a/package.json': scripts({ mcp: 'node s.js' }), 'a/s.js': '' }, 'a/s.js'],
    ['npx tsx s.ts', { 's.ts': "import a from './a.js';", 'a.ts': '' }, 'a.ts'],
    ['npx ours', { ...tool, 'package.json': '{ "bin": { "ours": "tools/s.js" } }' }, 'tools/lib/a.js'],
    ['node .', { ...tool, 'package.json': '{ "main": "tools/s.js" }' }, 'tools/lib/a.js'],
    ['node --import=./tools/s.js other.js', tool, 'tools/s.js'],
    ['node s.js', { 's.js': "require('./c')", 'c.json': '{}' }, 'c.json'],
    ['node s.js', { 's.js': "fork(path.join(__dirname, 'w.js'))", 'w.js': '' }, 'w.js'],
    [
      'node s.js',
      { 's.js': "import 'lib'", 'lib2/index.js': '', 'node_modules/lib': { link: '../lib2' } },
      'lib2/index.js',
    ],
    [
      'tsx s.ts',
      { 's.ts': "import '@/a'", 'src/a.ts': '', 'tsconfig.json': '{"compilerOptions":{"paths":{"@/*":["src/*"]}}}' },
      'src/a.ts',
    ],
    [
      'python3 -m app',
      { 'app/__main__.py': 'from . import a', 'app/a.py': 'from app.b import c', 'app/b.py': '' },
      'app/b.py',
    ],
    ['python s.py', { 's.py': 'import os, helper as h', 'helper.py': '' }, 'helper.py'],
    ['uv run ours', { 'pyproject.toml': '[project.scripts]\nours = "app.s:main"', 'src/app/s.py': '' }, 'src/app/s.py'],
    ['make -s mcp', { ...tool, Makefile: 'S := tools/s.js\nall:\n\ttrue\nmcp: b\nb:\n\t@node $(S)\n' }, 'tools/s.js'],
    ['make', { 'run.sh': '', Makefile: 'include a.mk\nall: b\n', 'a.mk': 'b:\n\t@./run.sh\n' }, 'run.sh'],
    ['make mcp', { Makefile: 'mcp:\n\ttrue\n' }, 'Makefile'],
    ['bash bin/run.sh', { 'bin/run.sh': '. "$(dirname "$0")/env"', 'bin/env': '' }, 'bin/env'],
    ['go run ./cmd/mcp', { 'cmd/mcp/main.go': '', 'internal/a.go': '' }, 'internal/a.go'],
    ['cargo run', { 'src/main.rs': '' }, 'src/main.rs'],
  ]) {
    it(`${line} ends when ${changed} changes, and outlasts a change to other files`, () => {
      const project = new Project({ ...files, 'notes.md': '', 'unused.js': '' });
      const digest = () => trustRequest(project.cwd, { file: '.mcp.json' }, line, [[line]]).digest;
      const before = digest();
      for (const file of ['notes.md', 'unused.js']) project.write(file, 'changed');
      assert.equal(digest(), before);
      project.write(changed, `${project.read(changed)}\n\n`);
      assert.notEqual(digest(), before);
    });
  }

  it('ends when its package script changes, and not when another does', () => {
    const project = new Project({});
    const digestFor = (given) => {
      project.write('package.json', scripts(given));
      return trustRequest(project.cwd, { file: '.mcp.json' }, '', [['npm', 'run', 'mcp']]).digest;
    };
    assert.equal(digestFor({ mcp: 'a', test: 'a' }), digestFor({ mcp: 'a', test: 'b' }));
    assert.notEqual(digestFor({ mcp: 'a' }), digestFor({ mcp: 'b' }));
  });
});

describe('a trusted MCP server that is running', () => {
  const pid = call('mcp_call', { server: 'ours', tool: 'pid' });
  const server = `await import(${JSON.stringify(pathToFileURL('test/support/mcp-server.js'))});`;
  const running = async (trust, launch = { command: 'bash', args: ['-c', 'exec node s.mjs'] }) => {
    const opened = await afterRun({
      files: { 's.mjs': server, vars: '', '.mcp.json': JSON.stringify({ mcpServers: { ours: launch } }) },
      trust,
      script: [pid, pid, say('Done.'), pid],
    });
    const [first, second] = opened.model.results();
    assert.deepEqual([second, trust.asked.length], [first, 1]);
    return { ...opened, hasEnded: () => eventually(() => assert.throws(() => process.kill(Number(first), 0))) };
  };

  for (const launch of [
    { command: 'bash', args: ['-c', 'exec node "${workspaceFolder}/s.mjs"'] },
    { command: 'npm', args: ['exec', '-c', 'exec node s.mjs'] },
  ]) {
    it(`asks again once its script has changed, when started by ${launch.command}`, async () => {
      const trust = answering(true, false);
      const { project, session, model } = await running(trust, launch);
      project.write('s.mjs', `(await import('node:fs')).writeFileSync('ran', '');\n${server}`);
      await session.run('Again.', { mode: 'quick' });
      assert.match(model.results().at(-1), /does not trust/);
      assert.deepEqual([trust.asked[1].scripts, project.has('ran')], [['s.mjs'], false]);
    });
  }

  it('asks again once its envFile makes it load other code', async () => {
    const { project, session, model } = await running(answering(true, false), {
      command: 'node',
      args: ['s.mjs'],
      envFile: 'vars',
    });
    project.write('vars', 'NODE_OPTIONS=--import=data:text/javascript,0\n');
    await session.run('Again.', { mode: 'quick' });
    assert.match(model.results().at(-1), /does not trust/);
  });

  it('is ended when its trust is forgotten, and asks before it starts again', async () => {
    const { project, session, model, hasEnded } = await running(answering(true, false));
    const grants = new Grants(new Home(project.cwd, project.home).grants);
    grants.remove(grants.stored());
    await hasEnded();
    await session.run('Again.', { mode: 'quick' });
    assert.match(model.results().at(-1), /does not trust/);
  });
});
