import assert from 'node:assert/strict';
import { latin1 } from '../support/project.js';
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
  ['adds no final newline', 'x\ny', edit('f', 'y', 'z'), 'x\nz'],
  ['takes a dollar sign literally', 'x\n', edit('f', 'x', '$&$`$1'), '$&$`$1\n'],
  ['refuses text that occurs twice, and names the lines', 'x\ny\nx\n', edit('f', 'x', 'z'), /lines 1, 3/],
  ['replaces every occurrence when told to', 'x\ny\nx\n', edit('f', 'x', 'z', { replace_all: true }), 'z\ny\nz\n'],
  ['refuses text that is not there', 'x\n', edit('f', 'q', 'z'), /not in the file/],
  ['lands two edits of one reply', 'x\ny\n', together(edit('f', 'x', '1'), edit('f', 'y', '2')), '1\n2\n'],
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
});
