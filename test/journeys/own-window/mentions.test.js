import assert from 'node:assert/strict';
import path from 'node:path';
import { builtInExtensionsFolder } from '../../../scripts/programs.js';
import { eventually } from '../../support/script.js';
import { holds, journey } from '../journey.js';

const SUMS = 'export function addUp(a, b) {\n  return a - b;\n}\n\nexport const unrelated = 1;\n';

describe('context', () => {
  it('is completed by @, as chips that can be removed', async () => {
    // A code-server from the PATH runs all its built-in extensions anyway.
    const builtIns = await builtInExtensionsFolder();
    const { editor, chat, model, project, shoot } = await journey({
      git: true,
      files: {
        'src/sums.js': SUMS,
        'docs/说明 one.md': 'Notes.\n',
        'bad.json': '{ nope }',
        '.env': 'A=1\n',
        'old.txt': 'was\n',
      },
      settings: { 'tiller.context.editor': false },
      extension: builtIns && path.join(builtIns, 'typescript-language-features'),
    });
    project.write('old.txt', 'is\n');
    project.write('.env', 'A=needle\n');
    await editor.openFile('bad.json');
    await editor.page.locator('.squiggly-error').first().waitFor();
    await editor.openFile('src/sums.js');
    await editor.page.keyboard.press('Control+End');
    await editor.page.keyboard.press('Shift+ArrowUp');

    const mention = async (typed, option, chip) => {
      await eventually(async () => {
        await editor.input.fill('');
        await editor.input.pressSequentially(`See @${typed}`);
        await chat.getByRole('option', { name: option }).first().waitFor({ timeout: 4000 });
      }, 60_000);
      await chat.getByRole('option', { name: option }).first().click();
      await editor.button(`Remove ${chip}`).waitFor();
    };
    await mention('addU', /^addUp/, 'src/sums.js:1-3');
    for (const [typed, option, chip] of [
      ['sel', /^Selection/, 'src/sums.js:5'],
      ['prob', /^Problems/, 'Problems'],
      ['diff', /^Git diff/, 'Git diff'],
      ['src/', /^src$/, 'src/'],
      ['old', /^old/, 'old.txt'],
    ])
      await mention(typed, option, chip);
    await editor.button('Remove old.txt').click();
    await editor.input.fill('Compare @');
    await chat.getByRole('option', { name: /^Problems/ }).waitFor();
    await shoot('mentions');
    assert.equal(await chat.getByRole('option', { name: /env/ }).count(), 0);
    await editor.input.pressSequentially('说明');
    await editor.input.press('Enter');
    await holds(editor, 'Compare @docs/说明 one.md ');
    await editor.button('Remove docs/说明 one.md').waitFor();
    await editor.input.press('Enter');
    await chat.getByText('Done.').waitFor();

    const [attached, words] = model.heard();
    assert.equal(words, 'Compare @docs/说明 one.md');
    for (const part of [
      '<lines name="src/sums.js:1-3">\nexport function addUp(a, b) {\n  return a - b;\n}\n</lines>',
      '<lines name="src/sums.js:5">\nexport const unrelated = 1;\n</lines>',
      '<problems name="Problems">\nbad.json:1: ',
      '-was\n+is',
      '<folder name="src/">\nsrc/sums.js\n</folder>',
      '<file name="docs/说明 one.md">\nNotes.',
    ])
      assert.ok(attached.includes(part), `${part} is not in ${attached}`);
    assert.doesNotMatch(attached, /needle|name="old/);

    await chat.locator('.message').getByRole('button', { name: 'Git diff' }).click();
    await editor.page.locator('.view-line', { hasText: '+is' }).waitFor();
  });
});
