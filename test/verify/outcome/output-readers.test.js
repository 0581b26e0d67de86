import assert from 'node:assert/strict';
import { parseCheck } from '../../../src/verify/check/parse-check.js';
import { isReadBy } from '../../../src/verify/outcome/output-readers.js';
import { Project } from '../../support/project.js';

describe('an import without an extension', () => {
  for (const [output, others, expected] of [
    ['db.js', {}, true],
    ['db.json', {}, true],
    ['db.json', { 'db.js': '' }, false],
    ['db.sqlite', {}, false],
    ['db.test.js', {}, false],
  ]) {
    it(`${expected ? 'reads' : 'does not read'} an ignored ${[output, ...Object.keys(others)].join(' beside ')}`, async () => {
      const files = { ...others, 'test/db.test.js': "require('../db');\n" };
      const root = new Project(files).cwd;
      const check = { root, parsedCheck: parseCheck('node --test', root), signal: new AbortController().signal };
      assert.equal(await isReadBy(check, output, Object.keys(files)), expected);
    });
  }
});
