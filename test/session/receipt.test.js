import assert from 'node:assert/strict';
import fs from 'node:fs';
import MarkdownIt from 'markdown-it';
import { sha256 } from '../../src/base/hash.js';
import { rows } from '../support/project.js';
import { edit, shell, together, write } from '../support/script.js';
import { openSession } from '../support/session.js';

async function afterGoal() {
  const opened = await openSession({
    files: { a: rows(9) },
    git: true,
    user: 'owner',
    provider: { price: { input: 1000, output: 1000 } },
    script: [together(edit('a', 'row 1', 'one'), edit('a', 'row 9', 'nine'), write('b', 'b\n'), shell('true'))],
  });
  await opened.session.goal('Spell ```it``` out', { command: 'grep -q one a' });
  return opened;
}

describe('a receipt', () => {
  it('gives the task, the hash of the accepted diff, the check, the models, the cost and the head', async () => {
    const { session, changes, hunksOf, project, events } = await afterGoal();
    for (const id of await hunksOf('a')) await changes.accept([id]);
    await changes.accept();
    await changes.undo();
    await changes.reject();
    const { markdown, patch } = await session.receipt();
    assert.equal(patch.toString(), project.git('diff'));
    for (const part of [
      '````text\nSpell ```it``` out\n````',
      sha256(patch),
      '**Files:** `a`\n',
      '`scripted`',
      events.at(-1).hash,
    ])
      assert.ok(markdown.includes(part), part);
    assert.match(markdown, /\*\*Cost:\*\* \$[\d.]*[1-9].*2 requests/);
    assert.match(markdown, /`grep -q one a passes`, \*\*not\*\* on the workspace/);
    await session.verify({ command: 'grep -q one a' });
    assert.match((await session.receipt()).markdown, /passes`, on exactly the workspace/);
  });

  it('keeps backticks in a file name and in a check as text', async () => {
    const { session, changes } = await openSession({ script: [write('`a`<b>', 'a\n')] });
    await session.goal('```\n# Task', { command: 'test `ls | wc -l` = 1' });
    await changes.accept();
    const html = new MarkdownIt({ html: true }).render((await session.receipt()).markdown);
    assert.match(html, /<code class="language-text">```\n# Task\n<\/code>/);
    assert.match(html, /Files:<\/strong> <code>`a`&lt;b&gt;<\/code><\/li>/);
    assert.match(html, /Check:<\/strong> <code>test `ls \| wc -l` = 1 passes[^<]*<\/code>/);
  });

  it("leaves out the user's own edits", async () => {
    const { session, changes, hunksOf, project } = await afterGoal();
    await changes.accept([(await hunksOf('a'))[0]]);
    project.write('a', project.read('a').replace('row 5', 'mine'));
    await changes.accept();
    const { patch } = await session.receipt();
    assert.deepEqual(patch.toString().match(/^\+\w+/gm), ['+one', '+b', '+nine']);
  });

  it('is refused for changes on trial, and for a broken log', async () => {
    const { session, changes } = await afterGoal();
    await changes.tryOut();
    await assert.rejects(session.receipt(), /applied temporarily/);
    const { path } = session.getEventLog();
    fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replace('Spell', 'Smell'));
    await assert.rejects(session.receipt(), /broken at line 3/);
  });
});

describe('the audit log', () => {
  it('says who did what', async () => {
    const { changes, eventsOf } = await afterGoal();
    await changes.accept();
    const types = ['goal-start', 'request', 'tool-start', 'permit', 'check', 'decision'];
    assert.deepEqual(
      types.map((type) => eventsOf(type)[0].by),
      ['user:owner', 'tiller', 'model', 'tiller', 'tiller', 'user:owner'],
    );
  });
});
