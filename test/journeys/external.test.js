import assert from 'node:assert/strict';
import path from 'node:path';
import { writeSettings } from '../../scripts/code-server.js';
import { scriptedAgent, select } from '../support/external.js';
import { Project } from '../support/project.js';
import { eventually } from '../support/script.js';
import { ADD, brokenSums } from '../support/sums.js';
import { newEditor, shooter } from './journey.js';

describe('external agents', () => {
  it('picks an agent with no model set up, runs a goal, and accepts one hunk of two', async () => {
    const project = new Project(brokenSums, { git: true });
    const content = brokenSums[ADD].replace('// Sums.', '// Adds numbers.').replace('a - b', 'a + b');
    const diff = { type: 'diff', path: ADD, oldText: brokenSums[ADD], newText: content };
    const { agent, heard, prompts } = scriptedAgent(project, {
      name: 'Helper',
      configOptions: [select('model', 'model', ['small', 'large']), select('mode', 'mode', ['build', 'plan'])],
      commands: [{ name: 'review', description: "The agent's own review" }],
      turns: [
        [
          { think: 'The sign is wrong.' },
          {
            run: "sed -i 's/a - b/a + b/; s/Sums/Adds numbers/' src/add.js",
            asks: true,
            call: { kind: 'edit', rawInput: {}, content: [diff] },
          },
          { run: 'npm test', asks: true },
          { say: 'I mended the sign.' },
        ],
        [{ crash: 'Out of memory' }],
      ],
    });
    const editor = await newEditor({
      project,
      isLast: true,
      settings: { 'tiller.security.writable': project.openFolders },
    });
    const { chat } = editor;
    const shoot = shooter(editor);
    await chat.getByText('No model is set up').waitFor();
    // To the editor, code-server is a remote machine, which has its own file for the settings that name programs.
    await eventually(() => {
      writeSettings(path.join(editor.server.settingsFile, '../../Machine/settings.json'), {
        'tiller.agent.custom': [{ ...agent, hosts: ['models.example.org'] }],
      });
      return chat.getByText('Use Helper').waitFor({ timeout: 2000 });
    });
    await editor.run('Tiller: Pick Model…');
    await editor.row('Another Agent…').waitFor();
    await shoot('external-picker');
    await editor.pick('Helper');
    await chat.locator('.model', { hasText: 'Helper' }).waitFor();

    await editor.say('/goal npm test passes');
    await chat.getByText('A yes opens only models.example.org.').waitFor();
    await shoot('external-hosts');
    await editor.button('Allow').click();
    await chat.getByText('Goal achieved').waitFor();
    assert.equal(project.read(ADD), brokenSums[ADD]);

    await editor.run('Tiller: Review Changes');
    await editor.clickLens('Accept', 1, 2);
    await eventually(() => assert.equal(project.read(ADD), brokenSums[ADD].replace('a - b', 'a + b')));
    await shoot('external-review');

    await chat.locator('.agent-options', { hasText: 'Small' }).click();
    await editor.row('Large').waitFor();
    await shoot('external-options');
    await editor.pick('Large');
    await editor.input.fill('/rev');
    await chat.getByText("The agent's own review").waitFor();
    await editor.say('/review now');
    await chat.getByText('Helper ended unexpectedly').waitFor();
    await shoot('external-crash');
    assert.equal(prompts()[1], '/review now');
    assert.equal(heard('session/set_config_option')[0].params.value, 'large');

    await editor.run('Tiller: New Chat');
    await chat.locator('.agent-options', { hasText: 'Large' }).waitFor();
  });
});
