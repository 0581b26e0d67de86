import assert from 'node:assert/strict';
import { rows } from '../../support/project.js';
import { edit, eventually, say, together } from '../../support/script.js';
import { journey } from '../journey.js';

describe('the Changes tree', () => {
  it('decides hunks, marks what the check needs, badges the explorer, and fills the commit message', async () => {
    const { editor, chat, project, model, shoot } = await journey({
      isLast: true,
      git: true,
      settings: { 'git.enabled': true },
      files: { 'src/a.txt': rows(30) },
      server: { replyAside: () => say('Mend the second line') },
      script: [together(edit('src/a.txt', 'row 2\n', 'mended\n'), edit('src/a.txt', 'row 25', 'spare'))],
    });
    const { page } = editor;
    await editor.say('/goal `grep -q mended src/a.txt`');
    await chat.getByText('Goal achieved').waitFor();
    await editor.run('Tiller: Which Hunks Are Needed?');
    await editor.run('View: Show Explorer');
    await page.locator('.explorer-item[aria-label*="Contains emphasized items"]').waitFor();
    await page.getByRole('treeitem', { name: 'src' }).click();
    await page.locator('.explorer-item[aria-label*="Tiller: 2 hunks to review"]').waitFor();
    await shoot('explorer-badges');

    await editor.run('Tiller: Focus on Changes View');
    await editor.changeRow('Line 2, needed · mended').click();
    await editor.lenses('Accept').first().waitFor();
    const spare = editor.changeRow('Line 25, not needed · spare');
    await spare.hover();
    await shoot('changes-tree');
    await spare.getByRole('button', { name: /^Reject/ }).click();
    await spare.waitFor({ state: 'detached' });
    await editor.pause();
    await editor.changeRow('Line 2,').click();
    await editor.pause();
    await editor.run('Tiller: Focus on Changes View');
    await page.keyboard.press('Alt+y');
    await eventually(() => assert.equal(project.read('src/a.txt'), rows(30).replace('row 2\n', 'mended\n')));

    await editor.button('Commit…').click();
    await page.locator('.scm-editor .view-line', { hasText: /Mend\sthe\ssecond\sline/ }).waitFor();
    const asked = model.sideRequests.at(-1).messages[1].content;
    assert.ok(asked.includes('+mended') && !asked.includes('spare'), asked);
  });
});
