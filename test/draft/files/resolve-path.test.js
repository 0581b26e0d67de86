import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Project } from '../../support/project.js';
import { call, edit, read, shell, together, write } from '../../support/script.js';
import { afterRun } from '../../support/session.js';

describe('a path from the model', () => {
  it('is refused by every tool if it leads outside the workspace', async () => {
    const project = new Project({ out: { link: '..' }, 'leak.txt': { link: '../private.txt' } });
    const outside = path.join(project.parent, 'private.txt');
    fs.writeFileSync(outside, 'PRIVATE');
    const tries = [
      '../private.txt',
      outside,
      'out/private.txt',
      'leak.txt',
      'made/private.txt',
      `${project.cwd}-twin/x`,
    ].flatMap((file) => [
      read(file),
      write(file, 'x'),
      edit(file, 'PRIVATE', 'x'),
      call('list', { path: file }),
      call('search', { pattern: '.', path: file }),
    ]);
    const script = [shell('ln -s .. made'), together(...tries), call('search', { pattern: 'PRIV' })];
    const { model, pending } = await afterRun({ project, script });
    for (const result of model.results().slice(1, -1)) assert.match(result, /is outside the workspace/);
    assert.equal(model.results().at(-1), 'No matches.');
    assert.deepEqual(await pending(), ['added made']);
  });

  it("is refused if it leads into git's data, or in a circle", async () => {
    const { model } = await afterRun({
      files: { loop: { link: 'loop' } },
      script: [together(write('.git/hooks/pre-commit', ''), write('sub/.GIT/config', ''), read('loop'))],
    });
    assert.deepEqual(
      model.results().map((result) => /git's own data|loop of links/.exec(result)?.[0]),
      ["git's own data", "git's own data", 'loop of links'],
    );
  });

  it('names one file however it is spelled', async () => {
    const project = new Project({ 'src/a': '1\n', alias: { link: 'src' } });
    const script = [edit(project.at('src/a'), '1', '2'), edit('./src/../src/a', '2', '3'), edit('alias/a', '3', '4')];
    const { pending, draftOf } = await afterRun({ project, script });
    assert.deepEqual([await pending(), await draftOf('src/a')], [['modified src/a'], '4\n']);
  });
});
