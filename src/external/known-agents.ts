// What Tiller knows of particular agents. Any other agent works too, with what its `ExternalAgent` says.
import type { AgentFolder } from '../exec/sandbox/agent-folders.js';

/** `path` is the folder's usual place below the home folder. */
export interface KnownFolder extends AgentFolder {
  /** The settings files that can name a model's server, or the variable with its key. */
  serverSettings?: string[];
  /** Commands read the variable too, so Tiller never changes it. */
  hasSharedVariable?: true;
}

export interface KnownAgent {
  /** For `--agent` and the setting. */
  id: string;
  name: string;
  command: string;
  args: string[];
  /** The npm package with `command`. */
  package: string;
  /** The agent's own program, if `command` is an adapter for it. */
  program?: string;
  /** Run in a terminal, this lets the user sign in. */
  signIn: string;
  /** The servers of its models and of its sign-in. */
  hosts: string[];
  /** The variables with its key and its server. Any other secret in a variable gets a stand-in. */
  variables: string[];
  folders: KnownFolder[];
  /** On macOS its sign-in is in the login keychain. */
  usesKeychain?: true;
  /** It takes the protocol's answer for a missing file as a failure, and then cannot create one. */
  mustReadFilesItself?: true;
  /** The cost that it reports starts at zero again when it takes up a session. */
  countsCostPerProcess?: true;
  /** Variables that it is started with. */
  env?: Record<string, string>;
  /** Its modes differ in what it asks before it acts, which in the sandbox is for Tiller's rules to decide. */
  modes?: {
    /** The one mode for work in the sandbox. */
    sandboxed: string;
    /** Without a sandbox it starts in this mode, in which it asks. */
    asking: string;
  };
}

const EXTENSIONS = ['*.md', '*.sh', '*.py', '*.js', 'agents', 'commands', 'skills', 'rules', 'hooks', 'scripts', 'bin'];

export const KNOWN_AGENTS: KnownAgent[] = [
  {
    id: 'claude',
    name: 'Claude Code',
    command: 'claude-agent-acp',
    args: [],
    package: '@agentclientprotocol/claude-agent-acp',
    program: 'claude',
    signIn: 'claude auth login',
    hosts: ['api.anthropic.com', 'platform.claude.com', 'claude.ai'],
    variables: [
      'ANTHROPIC_API_KEY',
      'ANTHROPIC_AUTH_TOKEN',
      'ANTHROPIC_CUSTOM_HEADERS',
      'ANTHROPIC_BASE_URL',
      'CLAUDE_CODE_OAUTH_TOKEN',
    ],
    folders: [
      {
        path: '.claude',
        variable: 'CLAUDE_CONFIG_DIR',
        settings: [...EXTENSIONS, '*settings*.json', '.claude.json', 'plugins', 'output-styles', 'workflows', 'local'],
        signIn: ['.credentials.json'],
        history: ['projects'],
        movedIn: '.claude.json',
        serverSettings: ['settings.json'],
      },
    ],
    usesKeychain: true,
    countsCostPerProcess: true,
    // A background task or a timer would wake it after its answer, when the check has already run.
    env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1', CLAUDE_CODE_DISABLE_CRON: '1' },
    modes: { sandboxed: 'default', asking: 'default' },
  },
  {
    id: 'codex',
    name: 'Codex',
    command: 'codex-acp',
    args: [],
    package: '@agentclientprotocol/codex-acp',
    program: 'codex',
    signIn: 'codex login',
    hosts: ['chatgpt.com', 'api.openai.com', 'auth.openai.com'],
    variables: ['OPENAI_API_KEY', 'OPENAI_BASE_URL', 'CODEX_API_KEY'],
    folders: [
      {
        path: '.codex',
        variable: 'CODEX_HOME',
        settings: [...EXTENSIONS, '*.toml', '.env', 'hooks.json', 'prompts', 'plugins', 'packages'],
        signIn: ['auth.json'],
        history: ['sessions'],
        serverSettings: ['config.toml'],
      },
    ],
    // Its own sandbox often cannot start inside Tiller's.
    modes: { sandboxed: 'agent-full-access', asking: 'workspace-write' },
  },
  {
    id: 'opencode',
    name: 'opencode',
    command: 'opencode',
    args: ['acp'],
    package: 'opencode-ai',
    signIn: 'opencode auth login',
    hosts: [
      ...['opencode.ai', 'models.opencode.ai', 'api.anthropic.com', 'api.openai.com', 'auth.openai.com', 'chatgpt.com'],
      ...['openrouter.ai', 'generativelanguage.googleapis.com', 'api.githubcopilot.com'],
    ],
    variables: [
      'OPENCODE',
      'ANTHROPIC',
      'OPENAI',
      'OPENROUTER',
      'GEMINI',
      'GOOGLE_GENERATIVE_AI',
      'DEEPSEEK',
      'MISTRAL',
      'GROQ',
      'XAI',
    ].map((maker) => `${maker}_API_KEY`),
    folders: [
      {
        path: '.config/opencode',
        variable: 'XDG_CONFIG_HOME',
        below: 'opencode',
        hasSharedVariable: true,
        settings: ['*'],
        serverSettings: ['opencode.json', 'opencode.jsonc'],
      },
      // Its history is in a database that also holds commands, which it runs later. So that stays private.
      {
        path: '.local/share/opencode',
        variable: 'XDG_DATA_HOME',
        below: 'opencode',
        settings: ['bin'],
        signIn: ['auth.json'],
        // An entry of this type names a server from which opencode takes settings. An escape could hide the word.
        unsafeSignIn: String.raw`wellknown|\\u`,
      },
      { path: '.local/state/opencode', variable: 'XDG_STATE_HOME', below: 'opencode', settings: ['model.json'] },
    ],
  },
  {
    id: 'gemini',
    name: 'Gemini CLI',
    command: 'gemini',
    args: ['--acp'],
    package: '@google/gemini-cli',
    signIn: 'gemini',
    mustReadFilesItself: true,
    hosts: [
      'generativelanguage.googleapis.com',
      'cloudcode-pa.googleapis.com',
      'oauth2.googleapis.com',
      'www.googleapis.com',
    ],
    variables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_GEMINI_BASE_URL'],
    folders: [
      {
        path: '.gemini',
        variable: 'GEMINI_CLI_HOME',
        below: '.gemini',
        settings: [...EXTENSIONS, 'settings.json', 'trustedFolders.json', '.env', 'extensions', 'policies'],
        signIn: ['oauth_creds.json', 'google_accounts.json', 'gemini-credentials.json'],
      },
    ],
  },
];
