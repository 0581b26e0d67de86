import assert from 'node:assert/strict';
import path from 'node:path';
import { byTask, textOf } from '../support/agent-scripts.js';
import { call, endless, eventually, say, shell, write } from '../support/script.js';
import { inspect } from './inspect.js';
import { journey, unsandboxed } from './journey.js';

describe('two agents of one role', () => {
  it('show their tasks on their rows and cards, and the main model learns of a stop and a steer', async () => {
    const front = 'Go through the house and check <b>the front door</b>';
    const back = 'Go through the house and check the back door';
    const tasks = [front, back].map((task) => ({ role: 'execute', task }));
    const others = byTask({
      [front]: [write('front.md', 'Open.\n'), shell('ls front.md')],
      [back]: [(request) => (textOf(request).includes('Only the key') ? say('It is there.') : endless(''))],
      Survey: [call('delegate', { tasks }), say('Both have reported.')],
    });
    const trip = await journey({
      files: { 'house.md': '' },
      settings: unsandboxed,
      script(request) {
        const role = /Your role is to (explore|plan)/.exec(textOf(request))?.[1];
        return role ? { explore: say('Found.'), plan: endless('') }[role] : others(request);
      },
    });
    const { editor, chat, model } = trip;
    await editor.say('Survey the house');
    await chat.locator('.asker', { hasText: front }).waitFor();
    assert.deepEqual(await chat.locator('.agent > .task').allInnerTexts(), [front, back]);
    await chat.getByRole('group', { name: front }).getByText('asks you').waitFor();
    await chat.getByText('Asked by Execute 1').waitFor();
    await editor.button(`Steer Execute 1: ${front}`).click();
    await chat.getByLabel('What should it do differently?').fill('Run nothing');
    await chat.getByLabel('What should it do differently?').press('Enter');
    await chat.locator('.agent > .message', { hasText: /Steers once you have answered below\s*Run nothing/ }).waitFor();
    await inspect(trip, 'two-agents');

    await editor.button(`Stop Execute 1: ${front}`).click();
    await editor.button(`Steer Execute 2: ${back}`).click();
    await chat.getByLabel('What should it do differently?').fill('Only the key');
    await chat.getByLabel('What should it do differently?').press('Enter');
    await chat.getByText('Both have reported.').waitFor();
    assert.match(model.results().at(-1), /The user stopped[^]*in: front\.md[^]*The user steered[^]*Only the key/);

    await editor.say('/plan Paint the house');
    await editor.button('Stop Plan').click();
    await chat.locator('.notice', { hasText: 'Stopped' }).waitFor();
    await trip.shoot('planner-stopped');
    const asked = model.requests.length;
    await editor.button('Continue').click();
    await eventually(() => assert.match(textOf(model.requests[asked]), /Paint the house[^]*pressed Continue/));
  });
});

describe("a workspace's MCP server", () => {
  it('is trusted after it was declined, says what has changed, and is shown as failing to start', async () => {
    const listing = (env) => JSON.stringify({ mcpServers: { ours: { command: 'node', args: ['s.mjs'], env } } });
    const pid = call('mcp_call', { server: 'ours', tool: 'pid' });
    const trip = await journey({
      files: {
        's.mjs': `await import(${JSON.stringify(path.resolve('test/support/mcp-server.js'))});`,
        '.mcp.json': listing({ MODE: 'safe', OLD: '1' }),
      },
      script: [pid, say('Went without.'), pid, say('Called it.'), call('mcp_find', {}), say('It is down.')],
    });
    const { editor, chat, model, project } = trip;
    const answer = async (about, button) => {
      await chat.locator('.approval', { hasText: about }).waitFor();
      await editor.pause();
      await editor.button(button).click();
    };
    await editor.say('Call the server.');
    await answer('Trust the MCP server "ours"?', 'Go On Without It');
    await chat.getByText('Went without.').waitFor();
    await editor.button('Trust ours…').click();
    await answer('You declined this earlier', 'Trust');
    await editor.button('Trust ours…').waitFor({ state: 'detached' });
    await editor.say('Call it now.');
    await answer('ours/pid', 'Allow');
    await chat.getByText('Called it.').waitFor();
    assert.match(model.results().at(-1), /^\d+$/);

    project.write('.mcp.json', listing({ MODE: '<b>wild</b>' }));
    project.write('s.mjs', 'throw new Error("No database.");');
    await editor.say('List its tools.');
    await chat.getByText('This has changed since you trusted it.').waitFor();
    assert.deepEqual(await chat.locator('.trust-changes li').allInnerTexts(), [
      'Changed in env.MODE: "<b>wild</b>"',
      's.mjs was changed',
      'env.OLD was removed',
    ]);
    await inspect(trip, 'trust-changes');
    await editor.button('Trust').click();
    const notice = chat.locator('.notice', { hasText: 'The MCP server ours failed to start' });
    assert.match(await notice.innerText(), /\nError: No database\.\s+Output$/);
    await chat.getByText('It is down.').waitFor();
    await inspect(trip, 'server-failed');
  });
});
