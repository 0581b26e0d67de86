import assert from 'node:assert/strict';
import { edit, read, shell, write } from '../../support/script.js';
import { afterRun } from '../../support/session.js';

const ATTRIBUTES = `
*.bat eol=crlf
*.sh text eol=lf
raw.bat -text
*.ps1 text working-tree-encoding=UTF-16LE-BOM eol=crlf
*.rc working-tree-encoding=UTF-16BE
*.ini working-tree-encoding=windows-1252
*.odd working-tree-encoding=UTF-32
`;
const files = { '.gitattributes': ATTRIBUTES };

describe('a new file of the model', () => {
  for (const [file, content, bytes] of [
    ['new folder/run.bat', 'a\nb\r\n', Buffer.from('a\r\nb\r\n')],
    ['run.sh', 'a\r\nb\n', Buffer.from('a\nb\n')],
    ['raw.bat', 'a\n', Buffer.from('a\n')],
    ['run.ps1', 'é\nb\n', Buffer.from('\ufeffé\r\nb\r\n', 'utf16le')],
    ['app.rc', 'é\nb\n', Buffer.from('é\nb\n', 'utf16le').swap16()],
    ['app.ini', 'é\n', Buffer.from('é\n', 'latin1')],
  ]) {
    it(`is spelled as .gitattributes says of ${file}, so git takes it without a warning`, async () => {
      const script = [write(file, content), shell('git -c core.safecrlf=true add .')];
      const { model, changes } = await afterRun({ files, git: true, script });
      assert.deepEqual([model.results()[1], (await changes.review(file)).draft.bytes], ['[exit code 0]', bytes]);
    });
  }

  it('is read and edited in that encoding', async () => {
    const script = [write('app.ini', 'é\n'), edit('app.ini', 'é', 'ü'), read('app.ini')];
    const { model, changes } = await afterRun({ files, git: true, script });
    assert.match(model.results()[2], /ü/);
    assert.deepEqual((await changes.review('app.ini')).draft.bytes, Buffer.from('ü\n', 'latin1'));
  });

  it('is refused if Tiller cannot write its encoding', async () => {
    const { model, pending } = await afterRun({ files, git: true, script: [write('a.odd', 'a\n')] });
    assert.match(model.results()[0], /encoding UTF-32/);
    assert.deepEqual(await pending(), []);
  });
});
