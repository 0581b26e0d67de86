import assert from 'node:assert/strict';
import fs from 'node:fs';
import { call, edit, eventually, say, together, write } from '../support/script.js';
import { holds, journey, unsandboxed } from './journey.js';
import { changeWorkspaceSettings } from './shared-window.js';

describe("a goal's check", () => {
  it('is proposed by the model, and when attempts run out a typed message goes on', async () => {
    const { editor, chat, model, shoot } = await journey({
      files: { state: 'no\n' },
      settings: { 'tiller.goal.maxAttempts': 1 },
      server: { replyAside: () => say('Use `grep yes state`.') },
      script: [say('No idea.'), say('Still none.'), edit('state', 'no', 'yes')],
    });
    await editor.say('/goal it should agree');
    await editor.button('Deny').click();
    await chat.getByText('The goal needs a check').waitFor();
    await holds(editor, '/goal it should agree');
    await editor.input.press('Enter');
    await chat.locator('.approval', { hasText: 'grep yes state' }).waitFor();
    await editor.pause();
    await editor.button('Allow').click();

    await editor.button('1 More Attempt').waitFor();
    await shoot('blocked');
    await editor.pause();
    await editor.button('1 More Attempt').click();
    await chat.getByText('Still none.').waitFor();
    await editor.button('1 More Attempt').waitFor();
    await editor.say('Look at the state file.');
    await chat.locator('.verdict.passed').waitFor();
    assert.match(model.heard().at(-1), /Look at the state file/);
  });

  it('can be waited for, says when it cannot start, and runs as a task if it passes already', async () => {
    const { editor, chat, project, model, shoot } = await journey({
      settings: { 'tiller.goal.timeoutSeconds': 1 },
      script: [write('new.txt', 'x\n')],
    });
    await editor.say('/goal `no-such-runner --all` passes');
    await chat.locator('.notice', { hasText: /cannot start.*no-such-runner: command not found/ }).waitFor();
    assert.equal(model.requests.length, 0);
    await shoot('set-up');

    await editor.say(`/goal \`until [ -e '${project.shared}/go' ]; do sleep 0.1; done\` passes`);
    await chat.getByText('The check has run for 1 s').waitFor();
    await shoot('waiting');
    await editor.button('Keep Waiting').click();
    await chat.getByText('The check has run for 2 s').waitFor();
    fs.writeFileSync(`${project.shared}/go`, '');
    await editor.pause();
    await editor.button('Run as a Task').click();
    await chat.locator('.verdict.passed', { hasText: /done passes/ }).waitFor();
    await chat.getByText('1 file changed').waitFor();
  });

  it("is the model's own, without a sandbox, only with the user's approval", async () => {
    const goal = call('goal', { text: 'It agrees', command: 'grep yes state' });
    const { editor, chat } = await journey({
      files: { state: 'no\n' },
      settings: unsandboxed,
      script: [together(goal), say('Set.'), edit('state', 'no', 'yes')],
    });
    await editor.say('Make it agree');
    await editor.button('Allow').click();
    await chat.locator('.verdict.passed').waitFor();
  });
});

describe('Fix with Tiller', () => {
  it('is offered for a problem, a failed task and a failed command', async () => {
    const task = {
      label: 'lint',
      type: 'shell',
      command: 'sh',
      args: ['${workspaceFolder}/lint.sh'],
      problemMatcher: [],
    };
    const { editor, project, shoot } = await journey({
      files: {
        'data.json': '{ "a" 1 }\n',
        'lint.sh': 'sleep 0.5; echo "line 3 is too long"; exit 2\n',
        '.vscode/tasks.json': JSON.stringify({ version: '2.0.0', tasks: [task] }),
      },
    });
    // The window reads the tasks along with the settings.
    await changeWorkspaceSettings(editor, project, {});
    const { page } = editor;
    const proposes = async (pattern) => {
      await eventually(async () => assert.match(await editor.input.inputValue(), pattern));
      // The chat takes the focus a moment after the text, and would then get what is typed for the palette.
      await editor.pause();
      await editor.input.fill('');
    };

    await editor.openFile('data.json');
    await page.locator('.squiggly-error').waitFor();
    await editor.run('Go to Next Problem (Error, Warning, Info)');
    await page.keyboard.press('Control+.');
    await page.locator('.action-widget', { hasText: 'Fix with Tiller' }).waitFor();
    await page.keyboard.press('Enter');
    await proposes(/^Fix this problem:\ndata\.json:1: Colon expected/);

    await editor.run('Tasks: Run Task');
    await editor.pick('lint');
    await editor.notification('The task "lint" failed.').getByRole('button', { name: 'Fix with Tiller' }).click();
    await proposes(/^\/goal `sh \.\/lint\.sh`$/);

    await editor.run('Terminal: Create New Terminal');
    await page.locator('.terminal-wrapper.active .terminal-command-decoration').first().waitFor();
    await page.keyboard.type('sh lint.sh\n');
    await page.locator('.terminal-wrapper.active .terminal-command-decoration.error').waitFor();
    await page.locator('.terminal-wrapper.active .xterm-screen').click({ button: 'right' });
    await page.getByRole('menuitem', { name: 'Fix with Tiller' }).hover();
    await shoot('terminal');
    await page.keyboard.press('Enter');
    await proposes(/`sh lint\.sh` failed with exit code 2\.\n\n```\nline 3 is too long\n```$/);
  });
});
