import assert from 'node:assert/strict';
import { ripgrep } from '../../src/exec/ripgrep.js';
import { searchWithCaseHint } from '../../src/tools/files/case-hint.js';
import { Project } from '../support/project.js';

describe('the hint about case', () => {
  for (const count of [3, 6000]) {
    it(`comes only where ignoring case would help, among ${count} files`, async () => {
      const { cwd } = new Project({ a: 'Needle\n', b: 'needle\n', c: 'HAY\n' });
      // A file that has gone is passed over, so the others need not exist.
      const paths = ['a', 'b', 'c', ...Array.from({ length: count - 3 }, (_, n) => `gone${n}`)].sort();
      const { signal } = new AbortController();
      const search = (query, { filter, limit }) => ripgrep(query, paths.filter(filter), { cwd, limit, signal });
      const outcomes = [];
      for (const pattern of ['needle', 'hay', 'absent', '^[^a-z]+$']) {
        const { found, hasOtherCase } = await searchWithCaseHint(
          { paths, search },
          { pattern },
          { filter: () => true, limit: 9 },
        );
        outcomes.push([found.map(({ path }) => path).join(), hasOtherCase]);
      }
      assert.deepEqual(outcomes, [
        ['b', false],
        ['', true],
        ['', false],
        ['c', false],
      ]);
    });
  }
});
