import assert from 'node:assert/strict';
import { SecretPaths } from '../../../src/draft/files/secret-paths.js';
import { findSecretFiles } from '../../../src/draft/index/find-secret-files.js';
import { latin1, Project } from '../../support/project.js';

const RULES = '# Private\nnotes/plan.md\nbüro/\n*.csv\n!open.csv\n';
const wide = (text) => Buffer.from(text, 'utf16le');

describe('a .tillerignore', () => {
  for (const [name, content] of Object.entries({
    'with lone carriage returns': RULES.replaceAll('\n', '\r'),
    'with CRLF and a byte order mark': `\ufeff${RULES.replaceAll('\n', '\r\n')}`,
    'in UTF-16': wide(`\ufeff${RULES}`),
    'in big-endian UTF-16': wide(`\ufeff${RULES}`).swap16(),
    'in UTF-16 without a mark': wide(RULES),
    'in Latin-1': latin1(RULES),
    'with decomposed letters': RULES.normalize('NFD'),
    'with blanks around its rules': RULES.replace(/^.+$/gm, ' $&\t'),
    'with backslashes': RULES.replaceAll('/', '\\'),
    'with a rule that starts at ./': RULES.replace('notes', './notes'),
  })) {
    it(`${name} closes what it names, and no more`, () => {
      const closed = new SecretPaths(new Project({ '.tillerignore': content }).cwd);
      const named = ['notes/plan.md', 'büro/a', 'b.csv'];
      assert.deepEqual(
        [...named, 'notes/other.md', 'open.csv'].filter((file) => closed.has(file)),
        named,
      );
    });
  }

  it('that is not text is an error which names it', () => {
    const closed = new SecretPaths(new Project({ '.tillerignore': Buffer.from([0x1f, 0x8b, 8, 1, 2]) }).cwd);
    assert.throws(() => closed.has('a'), /\.tillerignore is not text/);
  });
});

it('finds a file of secrets in an ignored folder, but not among installed packages', async () => {
  const project = new Project({ '.gitignore': 'deploy\n', 'deploy/eu/.env': '', 'node_modules/a/.env': '' });
  const found = await findSecretFiles({ workspace: project.cwd, store: project.home }, new AbortController().signal);
  assert.deepEqual(found, [project.at('deploy/eu/.env')]);
});
