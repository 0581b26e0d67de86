import assert from 'node:assert/strict';
import fs from 'node:fs';
import { EventLog, verifyEventLog } from '../../src/store/event-log.js';
import { sha256 } from '../../src/store/hash.js';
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
        [1, 1, 'one'],
        [1, 2, 'two\n\u2028"'],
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

  it('drops a line that a crash tore, and continues the chain', async () => {
    const { folder, rewrite } = logOf('one', 'two');
    rewrite((text) => text.slice(0, -20));
    const log = new EventLog(folder);
    assert.equal((await log.reopen()).length, 1);
    assert.equal(log.append({ type: 'task', message: 'again' }).seq, 2);
    assert.deepEqual(await verifyEventLog(log.path), { ok: true });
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
