import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { verifyEventLog } from '../../src/store/chain.js';
import { EventLog } from '../../src/store/event-log.js';
import { FORMAT_VERSION } from '../../src/protocol/events/events.js';
import { sha256 } from '../../src/base/hash.js';
import { scratchFolder } from '../support/project.js';

function logOf(...messages) {
  const folder = scratchFolder();
  const log = new EventLog(folder);
  for (const message of messages) log.append({ type: 'task', message });
  const rewrite = (change) => fs.writeFileSync(log.path, change(fs.readFileSync(log.path, 'utf8')));
  return { folder, log, rewrite };
}

describe('the event log', () => {
  it('gives back what was appended, numbered and versioned', async () => {
    const events = await new EventLog(logOf('one', 'two\n\u2028"').folder).reopen();
    assert.deepEqual(
      events.map(({ v, seq, message }) => [v, seq, message]),
      [
        [FORMAT_VERSION, 1, 'one'],
        [FORMAT_VERSION, 2, 'two\n\u2028"'],
      ],
    );
  });

  it('keeps long text in the content store', async () => {
    const long = 'é'.repeat(50_000);
    const { folder, log } = logOf(long);
    assert.ok(fs.statSync(log.path).size < 500);
    assert.equal((await new EventLog(folder).reopen())[0].message, long);
  });

  it('names a line that was changed, and the one after a line that was removed', async () => {
    const changed = logOf('one', 'two', 'three');
    assert.deepEqual(await verifyEventLog(changed.log.path), { ok: true });
    changed.rewrite((text) => text.replace('three', 'tree'));
    assert.deepEqual(await verifyEventLog(changed.log.path), { ok: false, brokenAt: 3 });
    await assert.rejects(new EventLog(changed.folder).reopen(), /Line 3 .* changed or damaged/);

    const shortened = logOf('one', 'two', 'three');
    shortened.rewrite((text) => text.replace(/.*"two".*\n/, ''));
    assert.deepEqual(await verifyEventLog(shortened.log.path), { ok: false, brokenAt: 2 });
  });

  it('tells a line that a crash tore from tampering, drops it, and continues the chain', async () => {
    const { folder, log: first, rewrite } = logOf('one');
    rewrite((text) => `${text}{"v":1,"seq":2,"at":"20`);
    assert.deepEqual(await verifyEventLog(first.path), { ok: true, caveat: 'torn' });
    const log = new EventLog(folder);
    assert.equal((await log.reopen()).length, 1);
    assert.equal(log.append({ type: 'task', message: 'again' }).seq, 2);
    assert.deepEqual(await verifyEventLog(log.path), { ok: true });
  });

  it('is whole if a crash came between a line and its head', async () => {
    const { log } = logOf('one');
    const head = fs.readFileSync(`${log.path}.head`);
    log.append({ type: 'task', message: 'two' });
    fs.writeFileSync(`${log.path}.head`, head);
    assert.deepEqual(await verifyEventLog(log.path), { ok: true });
  });

  for (const [name, cut, brokenAt] of [
    ['whole lines', (text) => text.slice(0, text.indexOf('\n') + 1), 2],
    ['the end of its last line, as if torn', (text) => text.slice(0, -20), 3],
    ['everything', () => '', 1],
  ]) {
    it(`shows a cut of ${name}, and still does once it has gone on`, async () => {
      const { folder, log, rewrite } = logOf('one', 'two', 'three');
      rewrite(cut);
      assert.deepEqual(await verifyEventLog(log.path), { ok: false, brokenAt, cause: 'cut' });
      assert.equal((await new EventLog(folder).reopen()).at(-1).expected.seq, 3);
      assert.deepEqual(await verifyEventLog(log.path), { ok: true, caveat: 'earlier-gap' });
    });
  }

  it('shows a chain that was worked out anew, by its head', async () => {
    const [{ log, rewrite }, forged] = [logOf('one', 'two'), logOf('one', 'too')];
    rewrite(() => fs.readFileSync(forged.log.path, 'utf8'));
    assert.deepEqual(await verifyEventLog(log.path), { ok: false, brokenAt: 2, cause: 'rewritten' });
    fs.rmSync(`${log.path}.head`);
    assert.deepEqual(await verifyEventLog(log.path), { ok: true, caveat: 'no-head' });
    await new EventLog(path.dirname(log.path)).reopen();
    assert.deepEqual(await verifyEventLog(log.path), { ok: true, caveat: 'earlier-gap' });
  });

  it('names the line whose long text was changed in the store', async () => {
    const long = 'long '.repeat(5000);
    const { folder, log } = logOf('one', long);
    fs.appendFileSync(`${folder}/content/${sha256(long)}`, '!');
    assert.deepEqual(await verifyEventLog(log.path), { ok: false, brokenAt: 2, cause: 'content' });
  });

  it('refuses a log from a newer version and leaves it as it is', async () => {
    const { folder, log, rewrite } = logOf('one');
    const line = `{"v":999,"hash":"${sha256('{"v":999}')}"}\n`;
    rewrite(() => line);
    await assert.rejects(new EventLog(folder).reopen(), /newer Tiller/);
    assert.equal(fs.readFileSync(log.path, 'utf8'), line);
  });

  it('refuses an earlier writer once another has written', async () => {
    const { folder, log } = logOf('one');
    const later = new EventLog(folder);
    await later.reopen();
    later.append({ type: 'task', message: 'two' });
    assert.throws(() => log.append({ type: 'task', message: 'fork' }), /opened elsewhere/);
    assert.deepEqual(await verifyEventLog(log.path), { ok: true });
  });

  it('notices damaged content', () => {
    const { folder, log } = logOf();
    const hash = log.content.put(Buffer.from('whole'));
    fs.writeFileSync(`${folder}/content/${hash}`, 'who');
    assert.throws(() => log.content.get(hash), /damaged/);
  });
});
