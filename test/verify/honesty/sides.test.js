import assert from 'node:assert/strict';
import { changeBetween } from '../../../src/draft/changes/file-change.js';
import { parseCheck } from '../../../src/verify/check/parse-check.js';
import { sidesOf } from '../../../src/verify/honesty/sides.js';
import { Project } from '../../support/project.js';

const RUST =
  'pub fn one() -> i32 {\n    2\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn is_one() {\n        assert_eq!(one(), 1);\n    }\n}\n';
const MAKEFILE =
  'SH := sh\nall: lint\ntest: lint\n\t@$(SH) scripts/run.sh\nlint:\n\t./tools/style.sh\nship:\n\tsh ship.sh\n';
const files = {
  'src/lib.rs': RUST,
  Makefile: MAKEFILE,
  'scripts/run.sh': 'old\n',
  'tools/style.sh': 'old\n',
  'ship.sh': 'old\n',
  'calc/testing.py': 'def same(a, b):\n    assert a == b\n',
  'tests/test_a.py': 'from calc.testing import same\n',
  'package.json': '{\n  "version": "old",\n  "scripts": { "test": "x" }\n}\n',
};
const SAVED = {
  plain: (text) => text,
  'with CRLF and a byte order mark': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
};

for (const [form, saved] of Object.entries(SAVED)) {
  describe(`in files saved ${form}, a hunk`, () => {
    for (const [file, from, to, side] of [
      ['src/lib.rs', '    2', '    1', 'source'],
      ['src/lib.rs', 'one(), 1', 'one(), 2', 'test'],
      ['src/lib.rs', 'super::*;', 'super::*;\nuse std::assert_ne as assert_eq;', 'test'],
      ['scripts/run.sh', 'old', 'new', 'check'],
      ['tools/style.sh', 'old', 'new', 'check'],
      ['ship.sh', 'old', 'new', 'source'],
      ['calc/testing.py', 'assert a == b', 'pass', 'test'],
      ['package.json', 'old', 'new', 'source'],
      ['package.json', '"x"', '"true"', 'check'],
    ]) {
      it(`that puts ${JSON.stringify(to)} into ${file} is on the side of the ${side}`, async () => {
        const { cwd: root } = new Project(
          Object.fromEntries(Object.entries(files).map(([path, text]) => [path, saved(text)])),
        );
        const version = (text) => ({ type: 'file', bytes: Buffer.from(saved(text)) });
        const change = changeBetween(file, version(files[file]), version(files[file].replace(from, to)));
        const hunks = await sidesOf([change], {
          parsedCheck: parseCheck('make test', root),
          root,
          signal: new AbortController().signal,
        });
        assert.deepEqual(
          hunks.map((hunk) => hunk.side),
          [side],
        );
      });
    }
  });
}
