import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { AgentFolders } from '../../src/exec/sandbox/agent-folders.js';
import { agentNamed, nameOf } from '../../src/external/find-agents.js';
import { launchOf } from '../../src/external/launch.js';
import { folderOutside } from '../support/machine.js';
import { scratchFolder } from '../support/project.js';
import { onPosix } from '../support/systems.js';

const PROGRAM = '#!/bin/sh\n';

onPosix(describe)("an external agent's launch", () => {
  it('knows an agent by its id, its program or its package', () => {
    const lines = ['Claude', '/opt/bin/codex-acp', 'npx -y @agentclientprotocol/codex-acp@2', "'my agent' --acp"];
    assert.deepEqual(lines.map(agentNamed).map(nameOf), ['Claude Code', 'Codex', 'Codex', 'my agent']);
    assert.throws(() => agentNamed('a; b'), /one command/);
  });

  it("finds the server and the key that its settings name, and gets no other agent's key", () => {
    const config =
      '# base_url = "https://old.example.org"\nbase_url = "https://llm.example.org:8443/v1"\nenv_key = "LLM_KEY"\n';
    const HOME = folderOutside({ 'codex-acp': PROGRAM, 'moved/config.toml': config });
    const variables = {
      HOME,
      CODEX_HOME: path.join(HOME, 'moved'),
      LLM_KEY: 'a',
      OPENAI_API_KEY: 'b',
      ANTHROPIC_API_KEY: 'c',
    };
    const { hosts, env } = launchOf({ command: path.join(HOME, 'codex-acp') }, variables);

    assert.deepEqual(hosts, ['llm.example.org:8443', 'chatgpt.com', 'api.openai.com', 'auth.openai.com']);
    assert.deepEqual([env.LLM_KEY, env.OPENAI_API_KEY, env.ANTHROPIC_API_KEY], ['a', 'b', undefined]);
  });

  it('leads the agent to a folder of links where nothing can be mounted, and opens only its history for writing', async () => {
    const files = {
      'claude-agent-acp': PROGRAM,
      '.claude.json': '{}',
      '.claude/settings.json': '{}',
      '.claude/file-history/a': 'A secret',
    };
    const HOME = folderOutside(files);
    const folders = new AgentFolders(scratchFolder());
    const { mounts, env, signIns } = folders.show(
      launchOf({ command: path.join(HOME, 'claude-agent-acp') }, { HOME }).paths,
      false,
    );
    const own = env.CLAUDE_CONFIG_DIR;

    assert.deepEqual(fs.readdirSync(own), ['.claude.json', 'projects', 'settings.json']);
    const writable = mounts.filter((mount) => mount.writable).map(({ target }) => target);
    assert.deepEqual(
      writable.filter((target) => !target.endsWith('Keychains')),
      [own, path.join(HOME, '.claude/projects')],
    );
    for (const signIn of signIns) signIn.close();
    await folders.clear();
    assert.deepEqual(fs.readdirSync(path.join(HOME, '.claude')), ['file-history', 'projects', 'settings.json']);
  });
});
