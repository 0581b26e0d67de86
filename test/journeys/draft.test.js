import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Project, rows } from '../support/project.js';
import { call, edit, eventually, say, shell, together, write } from '../support/script.js';
import { journey, unsandboxed } from './journey.js';

const handoff = (command) => call('handoff', { command });

describe('the draft, in the editor', () => {
  it('is edited by hand, reverted from the gutter, and rejected with a comment', async () => {
    const { editor, chat, model, project } = await journey({
      files: { 'f.txt': rows(12) },
      settings: { 'diffEditor.useInlineViewWhenSpaceIsLimited': false, 'diffEditor.renderGutterMenu': false },
      script: [
        together(...[2, 6, 10].map((n) => edit('f.txt', `row ${n}\n`, `new ${n}\n`))),
        say('Edited.'),
        say('Understood.'),
      ],
    });
    await editor.say('Edit it.');
    await editor.button('Review').click();
    await editor.lenses('Accept').nth(2).waitFor();
    await editor.page.keyboard.type('my ');
    // The editor ignores the arrow until it has diffed what was typed.
    await editor.page.locator('.editor.modified .view-line', { hasText: /my.new.2/ }).waitFor();
    await editor.pause();
    await editor.page.locator('.editor.modified .revertButton').nth(1).click();
    await editor.lenses('Accept').nth(2).waitFor({ state: 'detached' });
    await editor.page.locator('.editor.modified .view-line', { hasText: /new.10/ }).click();
    await editor.run('Tiller: Reject with a Comment…');
    await editor.answer('What should Tiller do instead?', 'Leave the end alone.');
    await chat.getByText('Understood.').waitFor();
    assert.match(
      model.heard().slice(1).join('\n'),
      /f\.txt:10\. Leave the end alone\.[^]*edited f\.txt[^]*rejected[^]*\+new 10/,
    );

    await editor.clickLens('Accept', 0, 1);
    await editor.tab('(Draft)').waitFor({ state: 'detached' });
    assert.equal(project.read('f.txt'), rows(12).replace('row 2', 'my new 2'));
    await editor.button('Undo').click();
    await eventually(() => assert.equal(project.read('f.txt'), rows(12)));
  });

  it('shows a rename as one file, is rewound and brought back, and takes a double click for one', async () => {
    const { editor, chat, project } = await journey({
      files: { 'old.txt': rows(9), 'run.sh': 'true\n' },
      settings: unsandboxed,
      script: [
        together(shell('mv old.txt new.txt; echo more >> new.txt'), shell('chmod +x run.sh')),
        say('First.'),
        write('later.txt', 'x'),
        say('Second.'),
      ],
    });
    await editor.say('Move it.');
    await editor.button('Allow').dblclick({ delay: 200 });
    await chat.locator('.approval', { hasText: 'chmod' }).waitFor();
    await editor.pause();
    await editor.button('Allow').click();
    await chat.getByText('First.').waitFor();
    await editor.say('Add more.');
    await chat.getByText('3 files changed').waitFor();

    await chat
      .locator('.turn', { hasText: 'Add more.' })
      .getByRole('button', { name: /^Rewind/ })
      .click();
    await chat.getByText('2 files changed').waitFor();
    assert.deepEqual([await editor.input.inputValue(), await chat.getByText('Second.').count()], ['Add more.', 0]);
    await editor.button('Undo Rewind').click();
    await chat.getByText('Second.').waitFor();

    await editor.expand('changes');
    await chat.locator('.file.renamed .line', { hasText: /new\.txt.*old\.txt.*\+1 −0/ }).click();
    await editor.page.getByText('Renamed from old.txt').waitFor();
    await editor.clickLens('Accept', 0, 2);
    await editor.clickLens('Accept', 0, 1);
    await editor.page.getByText('Makes the file executable').waitFor();
    await editor.clickLens('Accept', 0, 1);
    await eventually(() => assert.equal(fs.statSync(project.at('run.sh')).mode & 0o100, 0o100));
    assert.deepEqual(fs.readdirSync(project.cwd), ['new.txt', 'run.sh']);
  });

  it('is tried after every run once that is switched on, beside a background process', async () => {
    const { editor, chat, project } = await journey({
      files: { 'page.txt': 'old\n' },
      script: [together(shell('sleep 300', { background: true }), edit('page.txt', 'old', 'new'))],
    });
    const autoTry = chat.getByRole('switch', { name: 'Auto Try' });
    assert.equal(await autoTry.getAttribute('aria-checked'), 'false');
    await autoTry.click();
    await editor.say('Change the page.');
    await chat.getByText('Trying 1 file').waitFor();
    assert.equal(project.read('page.txt'), 'new\n');
    await editor.button('Stop sleep 300').click();
    await chat.getByText('running in the draft').waitFor({ state: 'detached' });

    await editor.run('Developer: Reload Window');
    await editor.page.waitForEvent('load');
    await editor.button('Revert All').click();
    await eventually(() => assert.equal(project.read('page.txt'), 'old\n'));
    await editor.run('Tiller: Clean Up Replicas');
    await editor.notification('Freed').waitFor();
  });

  it('hands off a commit and a rebase, and offers the install that an accepted manifest calls for', async () => {
    const project = new Project(
      {
        '.gitignore': 'node_modules\npackage-lock.json\n',
        '.npmrc': 'audit=false\nfund=false\noffline=true\nupdate-notifier=false\n',
        'package.json': '{ "dependencies": {} }\n',
        'dep/package.json': '{ "name": "dep", "version": "1.0.0" }\n',
        'f.txt': 'first\n',
      },
      { git: true },
    );
    for (const setting of [
      ['user.name', 'Test'],
      ['user.email', 'test@example.com'],
    ])
      project.git('config', ...setting);
    project.git('branch', 'work');
    project.write('f.txt', 'main\n');
    project.commit('On main');
    project.git('switch', 'work');
    const { editor, chat } = await journey({
      project,
      script: [
        together(
          edit('package.json', '{}', '{ "dep": "file:dep" }'),
          write('f.txt', 'work\n'),
          handoff('git commit -am "On work" && git rebase main'),
        ),
        together(write('f.txt', 'main and work\n'), handoff('git add f.txt && git rebase --continue')),
        say('Rebased.'),
      ],
    });
    await editor.say('Add dep, commit this, rebase on main and resolve the conflicts.');
    await chat.getByText('2 files changed').waitFor();
    assert.equal(await editor.button('Always Allow').count(), 0);
    await editor.button('Accept All and Run').click();

    await chat.locator('.approval', { hasText: 'rebase --continue' }).waitFor();
    await chat.getByText('1 file changed').waitFor();
    await editor.button('Review').click();
    await editor.lenses('Accept').first().waitFor();
    await editor.titleButton('Accept File').click();
    await editor.tab('(Draft)').waitFor({ state: 'detached' });
    await editor.button('Run').click();
    await chat.getByText('Rebased.').waitFor();
    assert.deepEqual(
      [project.git('log', '--format=%s'), project.read('f.txt')],
      ['On work\nOn main\nBegin\n', 'main and work\n'],
    );

    await editor.button('Install').click();
    await chat.getByRole('button', { name: /In your workspace npm install exit 0/ }).waitFor();
    assert.equal(project.has('node_modules/dep'), true);
  });
});
