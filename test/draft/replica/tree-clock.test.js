import assert from 'node:assert/strict';
import path from 'node:path';
import { TreeClock } from '../../../src/draft/replica/tree-clock.js';
import { scratchFolder } from '../../support/project.js';

describe("a replica's clock", () => {
  it('notices a write in the tick of a mark once, and another write in that tick again', () => {
    const clock = new TreeClock(path.join(scratchFolder(), 'clock'));
    clock.mark();
    const since = clock.mark();
    const tick = clock.markedAt;
    const written = (size) => ({ isDirectory: () => false, mode: 0o100644, size, mtimeMs: tick, ctimeMs: tick });
    assert.equal(clock.notices('.env', written(7), since), true);
    clock.mark();
    assert.deepEqual([clock.notices('.env', written(7), tick), clock.notices('.env', written(8), tick)], [false, true]);
  });
});
