import assert from 'node:assert/strict';
import { latin1, rows } from '../support/project.js';
import { edit, together, write } from '../support/script.js';
import { afterRun } from '../support/session.js';

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

/** What happens, the file before, the model's reply, and the file after accepting or else the refusal. */
const CASES = [
  ['gives new lines the CRLF of the file', 'x\r\ny\r\n', edit('f', 'x\ny', 'x\nnew\ny'), 'x\r\nnew\r\ny\r\n'],
  ['leaves mixed line ends as they are', 'x\ny\r\nz\n', edit('f', 'y', 'Y'), 'x\nY\r\nz\n'],
  ['keeps a byte order mark and matches behind it', '\ufeffx\n', edit('f', 'x', 'y'), '\ufeffy\n'],
  ['keeps the mark and line ends through a write', '\ufeffx\r\n', write('f', 'x\ny\n'), '\ufeffx\r\ny\r\n'],
  ['edits UTF-16', utf16('ਅĀ\r\nx\r\n'), edit('f', 'x', 'ü'), utf16('ਅĀ\r\nü\r\n')],
  ['edits big-endian UTF-16', utf16('x\n').swap16(), edit('f', 'x', 'y'), utf16('y\n').swap16()],
  ['keeps a byte that does not decode', latin1('na\xefve\nx\n'), edit('f', 'x', 'y'), latin1('na\xefve\ny\n')],
  [
    'refuses to add non-ASCII text to a file that does not decode',
    latin1('\xef\nx\n'),
    edit('f', 'x', 'é'),
    /not valid utf8/,
  ],
  [
    'writes in the configured encoding',
    latin1('\xe4\n'),
    edit('f', 'ä', 'ä€'),
    latin1('\xe4\x80\n'),
    { encoding: 'windows1252' },
  ],
  ['refuses what the encoding cannot hold', 'x\n', edit('f', 'x', '雨'), /cannot hold/, { encoding: 'windows1252' }],
  ['keeps line ends that are a lone CR', 'x\ry\r', edit('f', 'x\ny', 'x\nnew\ny'), 'x\rnew\ry\r'],
  [
    'matches a quote that stops in mid-line, past trailing spaces',
    'a > b  \n\treturn c;\n',
    edit('f', 'a > b\n  return', 'a >= b\n  return'),
    'a >= b\n\treturn c;\n',
  ],
  ['adds no final newline', 'x\ny', edit('f', 'y', 'z'), 'x\nz'],
  ['takes a dollar sign literally', 'x\n', edit('f', 'x', '$&$`$1'), '$&$`$1\n'],
  ['refuses text that occurs twice, and names the lines', 'x\ny\nx\n', edit('f', 'x', 'z'), /lines 1, 3/],
  ['replaces every occurrence when told to', 'x\ny\nx\n', edit('f', 'x', 'z', { replace_all: true }), 'z\ny\nz\n'],
  ['refuses text that is not there', 'x\n', edit('f', 'q', 'z'), /not in the file/],
  ['lands two edits of one reply', 'x\ny\n', together(edit('f', 'x', '1'), edit('f', 'y', '2')), '1\n2\n'],
  [
    'keeps tabs that were quoted as spaces',
    'if a:\n\tb()\n',
    edit('f', '    b()', '    if c:\n        b()'),
    'if a:\n\tif c:\n\t\tb()\n',
  ],
  [
    'keeps spaces that were quoted as tabs',
    'a:\r\n  b\r\n',
    edit('f', 'a:\n\tb\n', 'a:\n\tb:\n\t\tc\n'),
    'a:\r\n  b:\r\n    c\r\n',
  ],
  [
    'shifts a block that was quoted at the margin',
    '    a:\n      b\n',
    edit('f', 'a:\n  b', 'a:\n  b\n    c\nd'),
    '    a:\n      b\n        c\n    d\n',
  ],
  ['keeps trailing spaces on the lines that it does not change', 'a  \nb \n', edit('f', 'a\nb', 'a\nc'), 'a  \nc\n'],
  ['deletes lines that match up to indentation', 'a\n\tb\nc\n', edit('f', '  b\n', ''), 'a\nc\n'],
  ['changes indentation alone when asked to', '\ta\n\tb\n', edit('f', '  a\n  b', '  a\n    b'), '\ta\n\t\tb\n'],
  ['refuses lines that match twice up to indentation', '\ta\n\t\ta\n', edit('f', ' a', ' b'), /lines 1, 2/],
  [
    'shows the nearest real lines when nothing matches',
    `${rows(40)}let sum = a + b;\n`,
    edit('f', 'const sum = a + b;', ''),
    /from line 41, are:\nlet sum = a \+ b;/,
  ],
  ...[
    '// ... rest of the code unchanged ...',
    '# ... existing code ...',
    '<!-- Rest of the file remains the same -->',
    '/* other methods unchanged */',
    '// 其余代码保持不变',
  ].map((line) => [
    `refuses "${line}" in place of real lines`,
    rows(50),
    write('f', `row 1\n${line}\nrow 50\n`),
    /take the place of real lines/,
  ]),
  [
    'lets such a comment be added where nothing is lost',
    'a\n',
    write('f', 'a\n// ... existing code ...\n'),
    'a\n// ... existing code ...\n',
  ],
  [
    'lets a file shrink under an ordinary comment',
    rows(50),
    write('f', '// Other tests are in b.js.\n'),
    '// Other tests are in b.js.\n',
  ],
  [
    'keeps every other byte through thousands of replacements',
    latin1('x\r\n\xe9\n'.repeat(3000)),
    edit('f', 'x', 'y\nz', { replace_all: true }),
    latin1('y\r\nz\r\n\xe9\n'.repeat(3000)),
  ],
  ['refuses a file past its limit', 'x'.repeat(9 * 2 ** 20), edit('f', 'x', 'y'), /larger than 8 MB/],
];

describe('an edit', () => {
  for (const [name, before, reply, after, options] of CASES) {
    it(name, async () => {
      const { project, model, changes } = await afterRun({ files: { f: before }, script: [reply], ...options });
      await changes.accept();
      if (after instanceof RegExp) assert.match(model.results()[0], after);
      assert.deepEqual(project.read('f', null), Buffer.from(after instanceof RegExp ? before : after));
    });
  }

  it('keeps a notebook valid, or is refused', async () => {
    const notebook = JSON.stringify({ nbformat: 4, cells: [{ cell_type: 'code', source: ['a = 1'] }] }, null, 1);
    const { model, draftOf } = await afterRun({
      files: { 'n.ipynb': notebook },
      script: [edit('n.ipynb', 'a = 1', 'a = "1"'), write('new.ipynb', '{}'), edit('n.ipynb', 'a = 1', 'a = 2')],
    });
    for (const result of model.results().slice(0, 2)) assert.match(result, /valid notebook/);
    assert.equal(await draftOf('n.ipynb'), notebook.replace('a = 1', 'a = 2'));
  });
});
