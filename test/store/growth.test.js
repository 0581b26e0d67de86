import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { verifyEventLog } from '../../src/index.js';
import { ContentStore } from '../../src/store/content-store.js';
import { EventLog, readEvents } from '../../src/store/event-log.js';
import { rows, scratchFolder } from '../support/project.js';
import { edit, together } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

const bytesIn = (folder) =>
  fs.readdirSync(folder).reduce((sum, name) => sum + fs.statSync(path.join(folder, name)).size, 0);

/** Each edit adds a line above all the earlier ones, which moves every hunk. The file grows with the count too. */
async function afterEdits(count) {
  const edits = Array.from({ length: count }, (_, n) => (count - n) * 20).map((row) =>
    edit('f', `row ${row}\n`, `changed ${row}\nadded\n`),
  );
  const opened = await afterRun({ files: { f: rows(count * 20) }, script: [together(...edits)] });
  const log = opened.session.getEventLog().path;
  const sizes = () => ({ log: fs.statSync(log).size, content: bytesIn(path.join(path.dirname(log), 'content')) });
  return { ...opened, log, sizes };
}

describe('what a session stores', () => {
  it('grows in step with the edits of one file, and with its hunks that are accepted one by one', async () => {
    const sizes = [];
    for (const count of [20, 100]) {
      const { changes, hunksOf, sizes: measure } = await afterEdits(count);
      const edited = measure();
      for (const id of await hunksOf('f')) await changes.accept([id]);
      sizes.push([edited.log, edited.content, measure().log, measure().content]);
    }
    const [few, many] = sizes;
    for (const [index, size] of many.entries()) assert.ok(size < few[index] * 6, `${few} grew to ${many}`);
  });

  it('opens again with the same hunks, past the longest chain of deltas, and can undo a decision on them', async () => {
    const { session, changes, project, log, hunksOf } = await afterEdits(220);
    const before = await changes.review('f');
    await changes.reject((await hunksOf('f')).slice(50, 60));
    await session.dispose();
    const again = await openSession({ project, runId: session.runId });
    await again.changes.undo();
    const after = await again.changes.review('f');
    assert.deepEqual([after.hunks, after.draft.bytes], [before.hunks, before.draft.bytes]);
    assert.deepEqual(await verifyEventLog(log), { ok: true });
  });

  it('gives back any series of hunk lists, read in any order', async () => {
    const hunkAt = (n, growth) => ({
      id: `id${n}`,
      scope: 'lines',
      base: { start: n * 9, end: n * 9 + 1 },
      draft: { start: n * 9 + growth, end: n * 9 + growth + (n % 3) },
      ...(n % 7 === growth && { conflict: 'hash' }),
    });
    const places = [...Array(2500).keys()];
    const list = fc
      .tuple(
        fc.oneof(fc.shuffledSubarray(places.slice(0, 30)), fc.subarray(places.slice(0, 30)), fc.constant(places)),
        fc.nat(1),
      )
      .map(([chosen, growth]) => chosen.map((n) => hunkAt(n, growth)));
    const roundTrip = async (lists) => {
      const folder = scratchFolder();
      const log = new EventLog(folder);
      const appended = lists.map((hunks) => log.append({ type: 'change', layer: 'draft', path: 'f', hunks }));
      for (const events of [appended, await readEvents(folder)])
        assert.deepEqual(
          events.toReversed().map(({ hunks }) => hunks),
          lists.toReversed(),
        );
    };
    await fc.assert(fc.asyncProperty(fc.array(list, { minLength: 1 }), roundTrip), { seed: 1859, numRuns: 20 });
  });

  it('gives back any series of versions', () => {
    const splice = fc.record({ at: fc.nat(), removed: fc.nat(40), added: fc.uint8Array({ maxLength: 40 }) });
    const roundTrip = (versions) => {
      const folder = scratchFolder();
      const store = new ContentStore(folder);
      const stored = [];
      for (const splices of versions) {
        const earlier = stored.at(-1);
        let bytes = earlier?.bytes ?? Buffer.from(rows(500));
        for (const { at, removed, added } of splices) {
          const start = at % bytes.length;
          bytes = Buffer.concat([bytes.subarray(0, start), added, bytes.subarray(start + removed)]);
        }
        stored.push({ name: store.put(bytes, { earlier }), bytes });
      }
      for (const { name, bytes } of stored) assert.deepEqual(new ContentStore(folder).get(name), bytes);
      assert.ok(bytesIn(folder) < 5000 + versions.length * 1500);
    };
    fc.assert(fc.property(fc.array(fc.array(splice, { maxLength: 4 })), roundTrip), { seed: 1859, numRuns: 50 });
  });

  it('builds no version on one that is damaged', () => {
    const folder = scratchFolder();
    const store = new ContentStore(folder);
    const [first, second] = [Buffer.from(rows(500)), Buffer.from(rows(501))];
    const earlier = { name: store.put(first), bytes: first };
    fs.truncateSync(path.join(folder, earlier.name));
    assert.deepEqual(new ContentStore(folder).get(store.put(second, { earlier })), second);
  });
});
