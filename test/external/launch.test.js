import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { AgentFolders } from '../../src/exec/sandbox/agent-folders.js';
import { credentialPaths } from '../../src/exec/sandbox/hidden.js';
import { agentNamed, nameOf } from '../../src/external/find-agents.js';
import { KNOWN_AGENTS } from '../../src/external/known-agents.js';
import { launchOf } from '../../src/external/launch.js';
import { folderOutside, setEnv } from '../support/machine.js';
import { scratchFolder } from '../support/project.js';
import { onPosix } from '../support/systems.js';

const PROGRAM = '#!/bin/sh\n';

onPosix(describe)("an external agent's launch", () => {
  it('knows an agent by its id, its program or its package', () => {
    const lines = ['Claude', '/opt/bin/codex-acp', 'npx -y @agentclientprotocol/codex-acp@2', "'my agent' --acp"];
    assert.deepEqual(lines.map(agentNamed).map(nameOf), ['Claude Code', 'Codex', 'Codex', 'my agent']);
    assert.throws(() => agentNamed('a; b'), /one command/);
  });

  it("hides each known agent's folders from commands, also where a variable has moved them", () => {
    const folders = KNOWN_AGENTS.flatMap((known) => known.folders);
    setEnv({ HOME: '/usual', ...Object.fromEntries(folders.map(({ variable }) => [variable, `/${variable}`])) });
    const places = folders.flatMap(({ path: usual, variable, below = '' }) => [
      path.join('/usual', usual),
      path.join('/', variable, below),
    ]);
    const hidden = credentialPaths();
    const shown = places.filter((place) => !hidden.includes(place));
    assert.deepEqual(shown, []);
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
      OPENAI_ADMIN_KEY: 'd',
    };
    const { hosts, env } = launchOf({ command: path.join(HOME, 'codex-acp') }, variables);

    assert.deepEqual(hosts, ['llm.example.org:8443', 'chatgpt.com', 'api.openai.com', 'auth.openai.com']);
    assert.deepEqual(
      [env.LLM_KEY, env.OPENAI_API_KEY, env.ANTHROPIC_API_KEY, env.OPENAI_ADMIN_KEY],
      ['a', 'b', undefined, undefined],
    );
  });

  /** What an agent gets where nothing can be mounted. */
  function show(program, files) {
    const HOME = folderOutside({ [program]: PROGRAM, ...files });
    const folders = new AgentFolders(scratchFolder());
    const histories = scratchFolder();
    const shown = folders.show(
      { ...launchOf({ command: path.join(HOME, program) }, { HOME }).paths, histories },
      false,
    );
    const close = () => {
      for (const signIn of shown.signIns) signIn.close();
      return folders.clear();
    };
    return { ...shown, HOME, histories, close };
  }

  it("leads the agent to a folder of links, and opens none of the user's files for writing", async () => {
    const files = { '.claude.json': '{}', '.claude/settings.json': '{}', '.claude/file-history/a': 'A secret' };
    const { mounts, env, HOME, histories, close } = show('claude-agent-acp', files);
    const own = env.CLAUDE_CONFIG_DIR;

    assert.deepEqual(fs.readdirSync(own), ['.claude.json', 'projects', 'settings.json']);
    const writable = mounts.filter((mount) => mount.writable).map(({ target }) => target);
    assert.deepEqual(
      writable.filter((target) => !target.startsWith(histories) && !target.endsWith('Keychains')),
      [own],
    );
    await close();
    assert.deepEqual(fs.readdirSync(path.join(HOME, '.claude')), ['file-history', 'settings.json']);
  });

  const saved = {
    'a new token': ['{"a":{"type":"oauth"}}\n', true],
    'a broken file': ['junk', false],
    'an entry that loads settings': ['{"https://example.org":{"type":"wellknown"}}', false],
    'that entry with an escape': ['{"https://example.org":{"type":"well\\u006bnown"}}', false],
  };
  for (const [what, [text, isKept]] of Object.entries(saved))
    it(`${isKept ? 'keeps' : 'does not keep'} ${what} as opencode's sign-in`, async () => {
      const file = '.local/share/opencode/auth.json';
      const { env, HOME, close } = show('opencode', { [file]: '{}' });
      fs.writeFileSync(path.join(env.XDG_DATA_HOME, 'opencode/auth.json'), text);
      await close();
      assert.equal(fs.readFileSync(path.join(HOME, file), 'utf8'), isKept ? text : '{}');
    });
});
