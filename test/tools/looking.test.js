import assert from 'node:assert/strict';
import { rows } from '../support/project.js';
import { call, edit, read, shell, together, write } from '../support/script.js';
import { afterRun } from '../support/session.js';

const resultsOf = async (files, ...script) => (await afterRun({ files, script })).model.results();

describe('read', () => {
  it('pages a long file and says how to go on', async () => {
    const [first, part] = await resultsOf({ f: rows(2500) }, read('f'), read('f', { offset: 2499 }));
    assert.match(first, /row 2000\n\n\[Lines 1-2000 of 2500. Read on with offset 2001.\]$/);
    assert.equal(part, '2499\trow 2499\n2500\trow 2500\n');
  });

  it('streams a file that is too large for the draft', async () => {
    const log = `${`${'x'.repeat(1022)}\r\n`.repeat(70_000)}the end`;
    assert.deepEqual(await resultsOf({ log }, read('log', { offset: 70_001 })), ['70001\tthe end']);
  });

  it('decodes by the byte order mark, for search too', async () => {
    const files = { f: Buffer.from('\ufeffgrüß\r\ndich\r\n', 'utf16le') };
    assert.deepEqual(await resultsOf(files, read('f'), call('search', { pattern: 'üß$' })), [
      '1\tgrüß\n2\tdich\n',
      'f:1:grüß',
    ]);
  });

  it('gives a short answer for what is not a page of text', async () => {
    const files = { zip: Buffer.from('PK\x03\x04\x00'), wide: 'x'.repeat(3_000_000), empty: '', 'folder/a': '' };
    const [zip, wide, empty, folder, missing] = await resultsOf(
      files,
      together(...['zip', 'wide', 'empty', 'folder', 'no'].map((f) => read(f))),
    );
    assert.match(zip, /binary file of 5 bytes/);
    assert.match(wide, /^1\tx{2000}\[2998000 more characters/);
    assert.match(empty, /is empty/);
    assert.match(folder, /is a folder/);
    assert.match(missing, /no file no/);
  });
});

describe('search and list', () => {
  const files = {
    'a.js': 'hit a\n',
    'gone.js': 'hit gone\n',
    'lib/b.ts': 'miss\n',
    '.gitignore': 'out/\n',
    'out/c.js': 'hit c\n',
  };

  it('see the draft and leave out what is ignored', async () => {
    const results = await resultsOf(
      files,
      together(edit('lib/b.ts', 'miss', 'hit b'), write('new.js', 'x\nhit new\n'), shell('rm gone.js')),
      together(call('search', { pattern: '^hit' }), call('list', {})),
    );
    assert.deepEqual(results.slice(3), [
      'a.js:1:hit a\nlib/b.ts:1:hit b\nnew.js:2:hit new',
      '.gitignore\na.js\nlib/b.ts\nnew.js',
    ]);
  });

  it('narrow by glob and path, and enter an ignored folder that is named', async () => {
    const results = await resultsOf(
      files,
      call('list', { glob: '*.ts' }),
      call('search', { pattern: 'hit', path: 'out' }),
    );
    assert.deepEqual(results, ['lib/b.ts', 'out/c.js:1:hit c']);
  });

  it('take a pattern for a pattern, whatever it looks like', async () => {
    const [flag, broken] = await resultsOf(
      { '-': '--version\n' },
      call('search', { pattern: '--version' }),
      call('search', { pattern: '(' }),
    );
    assert.equal(flag, '-:1:--version');
    assert.match(broken, /unclosed group/);
  });

  it('say when there is more than they show', async () => {
    const many = Object.fromEntries(Array.from({ length: 320 }, (_, n) => [`data/${n}.txt`, 'hit\n']));
    const [found, listed] = await resultsOf(many, call('search', { pattern: 'hit' }), call('list', {}));
    assert.match(found, /first 100 matches/);
    assert.match(listed, /^data\/ \(320 files\)\n\[320 files are too many/);
  });
});
