import assert from 'node:assert/strict';
import fs from 'node:fs';
import { ChatLock } from '../../src/vscode/chat/chat-lock.js';
import { afterTest } from '../support/clean-up.js';
import { scratchFolder } from '../support/project.js';

function held() {
  const folder = scratchFolder();
  const lock = ChatLock.tryTake(folder);
  afterTest(() => lock.release());
  return { folder, lock };
}

describe("a chat's lock", () => {
  it('is not taken, or asked for, by a window that merely opens', async () => {
    const { folder } = held();
    assert.equal(await ChatLock.take(folder), undefined);
    assert.deepEqual(fs.readdirSync(folder), ['lock']);
  });

  it('is waited for while its holder closes', async () => {
    const { folder, lock } = held();
    lock.announceRelease();
    const taking = ChatLock.take(folder);
    lock.release();
    (await taking).release();
    assert.equal(fs.existsSync(`${folder}/lock.closing`), false);
  });

  it('is taken over only after its holder has let go', async () => {
    const { folder, lock } = held();
    let hasLetGo = false;
    lock.onWanted(() => {
      hasLetGo = true;
      lock.release();
    });
    (await ChatLock.takeOver(folder)).release();
    assert.ok(hasLetGo);
  });

  it('stays with a holder that does not answer, and the request is withdrawn', async () => {
    const { folder } = held();
    assert.equal(await ChatLock.takeOver(folder, 1), undefined);
    assert.deepEqual(fs.readdirSync(folder), ['lock']);
  });
});
