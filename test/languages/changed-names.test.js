import assert from 'node:assert/strict';
import { changedNames } from '../../src/languages/changed-names.js';

/** A text, and the names when its "1" becomes "2". */
const CASES = [
  ['export function price() {\n  const tax = 1;\n  return tax;\n}\nexport const other = 0;', ['price']],
  ['export class Cart {\n  size = 0;\n  async total(\n    tax = 1,\n  ) {}\n}', ['Cart', 'total']],
  ['export interface Row {\n  type: 1;\n}', ['Row', 'type']],
  ['class Cart:\n    @property\n    def total(self):\n        if self.full:\n            return 1', ['Cart', 'total']],
  ['func (c *Cart) Total() int {\n\treturn 1\n}', ['Total']],
  ['impl Cart {\n    pub(crate) fn total() -> u8 {\n        1\n    }\n}', ['Cart', 'total']],
  ["import one from './1';\n// Step 1\nexport const other = 0;", []],
];

describe('the names that an edit changes', () => {
  it('are those of the declarations around it, and none of a local or a comment', () => {
    for (const [text, names] of CASES) assert.deepEqual(changedNames(text, text.replaceAll('1', '2')), names, text);
  });

  it('include the old and the new name of what is renamed', () => {
    assert.deepEqual(changedNames('export const price = 0;', 'export const cost = 0;'), ['price', 'cost']);
  });
});
