import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { filesWithAny, ripgrep } from '../../src/exec/ripgrep.js';
import { Project } from '../support/project.js';
import { eventually } from '../support/script.js';
import { onPosix } from '../support/systems.js';

describe('a search with ripgrep', () => {
  const search = (pattern, files, cwd) =>
    ripgrep({ pattern }, files, { cwd, limit: 9, signal: new AbortController().signal });

  onPosix(it)('that is killed says so, and does not pass for one without matches', async () => {
    const project = new Project({});
    execFileSync('mkfifo', [project.at('endless')]);
    const refused = assert.rejects(search('a', ['endless'], project.cwd), /ripgrep was killed by SIGKILL/);
    await eventually(() => {
      const own = execFileSync('pgrep', ['-P', String(process.pid), '-x', 'rg'], { encoding: 'utf8' });
      process.kill(Number(own), 'SIGKILL');
    });
    await refused;
  });

  it('gives the first matches in the order of the files, however many processes share them', async () => {
    const names = Array.from({ length: 900 }, (_, n) => `f${n}`);
    const { cwd } = new Project(Object.fromEntries(names.map((name, n) => [name, n % 70 === 0 ? 'é\n' : 'b\n'])));
    const found = await search('é', names, cwd);
    const expected = names.filter((_, n) => n % 70 === 0).slice(0, 9);
    assert.deepEqual(
      found.map(({ path, text }) => `${path} ${text}`),
      expected.map((name) => `${name} é`),
    );
  });

  onPosix(it)('stops at its limit, and does not wait for the files after it', async () => {
    const project = new Project({ a: 'a\n'.repeat(9) });
    execFileSync('mkfifo', [project.at('endless')]);
    assert.equal((await search('a', ['a', ...Array(500).fill('endless')], project.cwd)).length, 9);
  });

  it('that cannot start, or whose pattern is wrong, says why', async () => {
    const project = new Project({ a: 'a' });
    await assert.rejects(search('a', ['a'], project.at('gone')), /ripgrep did not run/);
    await assert.rejects(search('(', ['a'], project.cwd), /unclosed group/);
  });

  it('passes over a file that has gone, and is not misled by text that looks like its summary', async () => {
    const { cwd } = new Project({ a: '\n1 matches\n1 matched lines\n' });
    const found = await search('match', ['a', 'gone'], cwd);
    assert.deepEqual([found.map(({ line }) => line), await search('b', ['a', 'gone'], cwd)], [[2, 3], []]);
  });
});

it('finds the files with a text beside a .gitignore that has a bad pattern', async () => {
  const { cwd } = new Project({ '.gitignore': '[z-a]\n', a: 'needle\n' }, { git: true });
  assert.deepEqual(await filesWithAny(['needle'], cwd), ['a']);
});
