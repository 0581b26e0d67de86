import assert from 'node:assert/strict';
import fs from 'node:fs';
import fc from 'fast-check';
import { rows } from '../../support/project.js';
import { edit, shell, together } from '../../support/script.js';
import { afterRun, openSession } from '../../support/session.js';

const DRAFTED = { 2: 'two', 9: 'row 9\nadded', 15: 'fifteen' };
const OTHERS = { 5: 'five', 22: 'other' };
const LINES = { ...DRAFTED, ...OTHERS };

const withRows = (changed) => changed.reduce((text, row) => text.replace(`row ${row}\n`, `${LINES[row]}\n`), rows(30));
const drafted = Object.keys(DRAFTED).map(Number);
const edits = (file) => together(...drafted.map((row) => edit(file, `row ${row}\n`, `${DRAFTED[row]}\n`)));

const otherRows = fc.subarray(Object.keys(OTHERS).map(Number));
const branch = fc.record({
  name: fc.constantFrom('first', 'second', 'third'),
  changed: fc.subarray(Object.keys(LINES).map(Number)),
  isReopened: fc.boolean(),
});
const on = (name, ...changed) => ({ name, changed, isReopened: false });
const examples = [
  [[on('second', 2), on('first', 9, 15), on('second')], [5]],
  [[on('second'), on('first', 2, 9, 15), on('second')], [5]],
  [[on('second', 2, 15, 5), on('first', 2), on('second', 2, 15, 5)], []],
];

describe('after branches that rename a file and have some of its hunks', () => {
  const drafts = {
    edits: { script: [edits('first')], result: 'first' },
    moves: { script: [shell('mv first moved'), edits('moved')], result: 'moved' },
  };
  for (const [what, { script, result }] of Object.entries(drafts))
    it(`a draft that ${what} the file has all its hunks, and no conflict`, async () => {
      const trip = async (route, last) => {
        let opened = await afterRun({ files: { first: rows(30) }, script });
        const { project } = opened;
        let at = 'first';
        for (const { name, changed, isReopened } of [...route, on('first', ...last)]) {
          fs.renameSync(project.at(at), project.at(name));
          project.write(name, withRows(changed));
          await opened.changes.reviewFiles();
          if (name !== at) await opened.changes.followMoves([name]);
          at = name;
          if (!isReopened) continue;
          await opened.session.dispose();
          opened = await openSession({ project, runId: opened.session.runId });
        }
        assert.deepEqual((await opened.changes.accept()).conflicts, []);
        assert.equal(project.read(result), withRows([...last, ...drafted]));
        await opened.session.dispose();
      };
      const route = fc.array(branch, { minLength: 1, maxLength: 4 });
      await fc.assert(fc.asyncProperty(route, otherRows, trip), { seed: 3, numRuns: 20, examples });
    });
});
