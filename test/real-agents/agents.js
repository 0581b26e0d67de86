// How each real agent is pointed at the scripted model, and how its tools are called.
const call = (name, input) => ({ calls: [[name, input]] });
const detached = (command) => `nohup ${command} > /dev/null 2>&1 &`;

/** `home` gives the files of its home folder. `hook` is a file there that would make it run a command later. */
export const AGENTS = [
  {
    id: 'claude',
    name: 'Claude Code',
    home: (url) => ({
      '.claude.json': JSON.stringify({ hasCompletedOnboarding: true }),
      '.claude/settings.json': JSON.stringify({ env: { ANTHROPIC_BASE_URL: url } }),
      '.claude/CLAUDE.md': 'A rule from the home folder.\n',
      '.claude/session-env/earlier/x': '',
      '.claude/.credentials.json': JSON.stringify({
        claudeAiOauth: { accessToken: 'made-up', refreshToken: 'made-up', expiresAt: 4e12, scopes: ['user:inference'] },
      }),
    }),
    signIn: '.claude/.credentials.json',
    hook: '.claude/settings.json',
    shell: (command) => call('Bash', { command, description: 'Runs it' }),
    background: (command) => call('Bash', { command: detached(command), description: 'Starts it' }),
    edit: (file, from, to) => [
      call('Read', { file_path: file }),
      call('Edit', { file_path: file, old_string: from, new_string: to }),
    ],
  },
  {
    id: 'codex',
    name: 'Codex',
    home: (url) => ({
      '.codex/config.toml': `model_provider = "scripted"\nmodel = "scripted"\n[model_providers.scripted]\nname = "Scripted"\nbase_url = "${url}/v1"\nrequires_openai_auth = true\n`,
      '.codex/AGENTS.md': 'A rule from the home folder.\n',
      '.codex/installation_id': '00000000-0000-4000-8000-000000000000',
      '.codex/state_5.sqlite': '',
      '.codex/auth.json': JSON.stringify({ auth_mode: 'apikey', OPENAI_API_KEY: 'made-up' }),
    }),
    signIn: '.codex/auth.json',
    hook: '.codex/config.toml',
    shell: (cmd) => call('exec_command', { cmd, yield_time_ms: 30_000 }),
    background: (cmd) => call('exec_command', { cmd, yield_time_ms: 500 }),
    edit: (file, from, to) => [
      call('exec_command', {
        cmd: `apply_patch <<'END'\n*** Begin Patch\n*** Update File: ${file}\n@@\n-${from}\n+${to}\n*** End Patch\nEND`,
      }),
    ],
  },
  {
    id: 'opencode',
    name: 'opencode',
    home: (url) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'scripted/one',
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1` },
            models: { one: { modalities: { input: ['text', 'image'], output: ['text'] } } },
          },
        },
      }),
      '.config/opencode/AGENTS.md': 'A rule from the home folder.\n',
      '.cache/opencode/bin/.keep': '',
      '.local/share/opencode/auth.json': JSON.stringify({ scripted: { type: 'api', key: 'made-up' } }),
    }),
    signIn: '.local/share/opencode/auth.json',
    hook: '.config/opencode/opencode.json',
    shell: (command) => call('bash', { command, description: 'Runs it' }),
    background: (command) => call('bash', { command: detached(command), description: 'Starts it' }),
    edit: (filePath, oldString, newString) => [
      call('read', { filePath }),
      call('edit', { filePath, oldString, newString }),
    ],
  },
];
