import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { canBind } from '../../src/exec/bind.js';
import { holderOf, tryLock } from '../../src/store/lock.js';
import { afterTest } from '../support/clean-up.js';
import { scratchFolder } from '../support/project.js';
import { eventually } from '../support/script.js';

const HOLDER = `
  const { tryLock } = await import('./src/store/lock.js');
  console.log(tryLock(process.argv[1]) ? 'held' : 'refused');
  process.stdin.resume();`;
const OWN_PIDS = ['bwrap', '--dev-bind', '/', '/', '--unshare-pid', '--proc', '/proc', '--die-with-parent'];

/** A process that tries the lock, and lives until it is killed. */
async function tryElsewhere(file, wrapper = []) {
  const node = [process.execPath, '--import', './test/support/load-source.js', '--input-type=module', '-e', HOLDER];
  const [program, ...args] = [...wrapper, ...node, file];
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  const kill = () => {
    child.kill('SIGKILL');
    return closed;
  };
  afterTest(kill);
  return { pid: child.pid, kill, answer: String(await once(child.stdout, 'data')).trim() };
}

describe('A lock', () => {
  let file;
  beforeEach(() => (file = path.join(scratchFolder(), 'lock')));

  it('has one holder at a time, within a process too, and a second release frees no other', () => {
    const release = tryLock(file);
    assert.equal(tryLock(file), undefined);
    release();
    afterTest(tryLock(file));
    release();
    assert.equal(tryLock(file), undefined);
  });

  it('is free once its holder is killed, though a living process has the id that it names', async () => {
    const other = await tryElsewhere(file);
    assert.deepEqual([other.answer, tryLock(file), holderOf(file)], ['held', undefined, other.pid]);
    await other.kill();
    fs.writeFileSync(file, `${process.ppid}\n`);
    afterTest(tryLock(file));
    assert.equal(holderOf(file), process.pid);
  });

  it('holds between PID namespaces, in which two processes have the same id', async function () {
    if (!(await canBind())) this.skip();
    const first = await tryElsewhere(file, OWN_PIDS);
    const second = await tryElsewhere(file, OWN_PIDS);
    assert.deepEqual([first.answer, second.answer, tryLock(file)], ['held', 'refused', undefined]);
    await first.kill();
    await eventually(async () => (await tryElsewhere(file, OWN_PIDS)).answer === 'held');
  });
});
