import assert from 'node:assert/strict';
import { IgnoreRules } from '../../../src/draft/files/ignore-rules.js';
import { repositoryAt } from '../../../src/draft/files/repository.js';
import { Project } from '../../support/project.js';
import { call, shell } from '../../support/script.js';
import { afterRun } from '../../support/session.js';

const RULES = '*.log\nbuild/\n!keep.log\ncafé\n';
const FILES = ['a.log', 'keep.log', 'build/out', 'café', 'plain'];
const utf16 = (text) => Buffer.from(text, 'utf16le');
const SPELLINGS = {
  CRLF: RULES.replaceAll('\n', '\r\n'),
  'lone CRs': RULES.replaceAll('\n', '\r'),
  'a CR at its very end': 'build/\n*.log\r',
  'doubled CRs': RULES.replaceAll('\n', '\r\r\n'),
  'a byte order mark': `\ufeff${RULES}`,
  'a byte order mark in its middle': `build/\n\ufeff*.log\n`,
  'spaces at the ends of lines': RULES.replaceAll('\n', '  \n'),
  'tabs at the ends of lines': RULES.replaceAll('\n', '\t\n'),
  'no-break spaces at the ends of lines': RULES.replaceAll('\n', '\u00a0\n'),
  'UTF-16': utf16(`\ufeff${RULES}`),
  'UTF-16 that PowerShell appended': Buffer.concat([Buffer.from('build/\n'), utf16('*.log\r\n')]),
  'Latin-1': Buffer.from(RULES, 'latin1'),
  'a link in its place': { link: 'rules' },
};

describe('a .gitignore', () => {
  for (const [spelling, content] of Object.entries(SPELLINGS)) {
    it(`is read as git reads it, with ${spelling}`, async () => {
      const project = new Project({ rules: RULES }, { git: true });
      project.write('.gitignore', content);
      for (const file of FILES) project.write(file, '');
      const shown = project.git('ls-files', '-z', '--others', '--exclude-standard').split('\0');
      const rules = new IgnoreRules(project.cwd, await repositoryAt(project.cwd));
      assert.deepEqual(
        FILES.filter((file) => !rules.ignores(file)),
        FILES.filter((file) => shown.includes(file)),
      );
    });
  }
});

describe('a nested repository that is no submodule', () => {
  it('goes by its own rules and its own index, in review and in the file tools', async () => {
    const project = new Project({ '.gitignore': 'lib/\n*.txt\n' }, { git: true });
    const files = { '.gitignore': '*.out\n', 'lib/a.js': 'old\n', 'kept.out': 'old\n' };
    for (const [file, text] of Object.entries(files)) project.write(`inner/${file}`, text);
    project.git('-C', 'inner', 'init');
    project.git('-C', 'inner', 'add', '--force', '.');
    project.write('inner/.git/info/exclude', 'mine\n');
    const script = [
      call('list', {}),
      shell('cd inner; echo new | tee lib/a.js kept.out new.txt new.out mine ../top.txt'),
    ];
    const { model, pending } = await afterRun({ project, script });
    assert.match(model.results()[0], /a\.js/);
    assert.deepEqual(await pending(), ['modified inner/kept.out', 'modified inner/lib/a.js', 'added inner/new.txt']);
  });
});
