import assert from 'node:assert/strict';
import { DiskWorkspace } from '../../src/index.js';
import { ProjectFiles } from '../../src/loop/prompt/project-files.js';
import { keepLesson, removeLesson } from '../../src/memory/lessons-file.js';
import { keptLessons } from '../../src/memory/feature.js';
import { LESSONS } from '../support/memory.js';
import { latin1, Project } from '../support/project.js';

function fileOf(content, { encoding, others } = {}) {
  const project = new Project({ ...others, ...(content !== undefined && { [LESSONS]: content }) });
  const workspace = new DiskWorkspace(project.cwd, encoding);
  return {
    /** A lesson that is always sent has a "!" before it. */
    read: async () =>
      (await keptLessons(await ProjectFiles.open(project.cwd, workspace))).map(({ text, isAlways }) =>
        isAlways ? `!${text}` : text,
      ),
    keep: (text) => keepLesson(text, workspace),
    remove: (text) => removeLesson(text, workspace),
    bytes: () => project.read(LESSONS, null),
  };
}

describe('the lessons file', () => {
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  const utf16 = (text) => Buffer.from(`\ufeff${crlf(text)}`, 'utf16le');
  const SAVED = {
    'with a byte order mark': [(text) => Buffer.from(`\ufeff${text}`)],
    'with CRLF': [(text) => Buffer.from(crlf(text))],
    'in UTF-16': [utf16],
    'in big-endian UTF-16': [(text) => utf16(text).swap16()],
    "in the editor's legacy encoding": [latin1, 'windows1252'],
  };
  for (const [how, [saved, encoding]] of Object.entries(SAVED))
    it(`is read and changed ${how}, and stays so`, async () => {
      const file = fileOf(saved('# Always\n- Say café.\n\n# Other\n- Use tabs.\n- Be brief.\n'), { encoding });
      assert.deepEqual(await file.read(), ['!Say café.', 'Use tabs.', 'Be brief.']);
      await file.keep('Say naïve.');
      await file.remove('Use tabs.');
      assert.deepEqual(file.bytes(), saved('# Always\n- Say café.\n\n# Other\n- Be brief.\n- Say naïve.\n'));
    });

  const TYPED = {
    'stars and pluses': '* One\n+ Two\n',
    numbers: '1. One\n10) Two',
    'the bullets of a word processor': '•\tOne\n• Two\n',
    'no-break spaces after the markers': '-\u00a0One\n-\u3000Two\n',
    'an indented list': '  - One\n  - Two\n',
    'a list indented by tabs': '# Lessons\n\n\t- One\n\t- Two\n',
    'a list indented by four spaces': '# Lessons\n\n    - One\n    - Two\n',
    'blank lines and trailing spaces': '\n\n-   One  \n \n\n- Two\t\n\n\n',
    'lone carriage returns': '# Lessons\r\r- One\r- Two\r',
    'prose, rules and a repetition': 'Some prose.\n\n- One\n\n* * *\n- Two\n---\n- One\n-\n',
    'comments and code': '<!--\n- No\n-->\n- One\n```\n- No\n```\n- Two\n~~~\n- No\n~~~\n',
    'front matter': '---\ntags:\n  - notes\n---\n- One\n- Two\n',
  };
  for (const [what, text] of Object.entries(TYPED))
    it(`can be written with ${what}`, async () => {
      const file = fileOf(text);
      assert.deepEqual(await file.read(), ['One', 'Two']);
      await file.keep('Three');
      await file.remove('One');
      assert.deepEqual(await file.read(), ['Two', 'Three']);
    });

  it('has wrapped lines and nested items as part of their lesson, which goes as a whole', async () => {
    const file = fileOf('- Wrap\nlazily,\n  or not.\n- In tests:\n  - no mocks\n\n\t1. no sleep\n- Last\n');
    assert.deepEqual(await file.read(), ['Wrap lazily, or not.', 'In tests: - no mocks 1. no sleep', 'Last']);
    await file.remove('In tests: - no mocks 1. no sleep');
    assert.equal(String(file.bytes()), '- Wrap\nlazily,\n  or not.\n- Last\n');
  });

  for (const heading of ['## Always', ' ## **ALWAYS:** ##', 'Always\n------', '## 始终'])
    it(`has a section ${JSON.stringify(heading)} with its subsections, into which nothing is kept`, async () => {
      const file = fileOf(`- One\n\n${heading}\n\n- Two\n\n### Tests\n- Three\n`);
      await file.keep('Four');
      assert.deepEqual(await file.read(), ['One', '!Two', '!Three', 'Four']);
    });

  it('is made with a word on how it works, and holds a lesson once', async () => {
    const file = fileOf(undefined);
    for (const text of ['One', 'Two', 'One']) await file.keep(text);
    assert.match(String(file.bytes()), /^# Lessons\n[^]*## When relevant\n\n- One\n- Two\n$/);
  });

  it('is read through a link, but not written through one', async () => {
    const file = fileOf({ link: '../notes.md' }, { others: { 'notes.md': '- One\n' } });
    await assert.rejects(file.keep('Two'), /is a link/);
    assert.deepEqual(await file.read(), ['One']);
  });
});
