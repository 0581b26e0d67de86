// Where package managers and git keep the addresses that the user has set for them.
import path from 'node:path';
import { GO_SETTINGS, settingsIn } from '../tool-config.js';
import { parseDestination } from './destinations.js';

interface Tool {
  commands: RegExp;
  /** Settings files: below the project, or below the home folder if they start with `~`. */
  files: string[];
  fileVariables?: string[];
  /** Variables and settings whose values are its registries. */
  registry: RegExp;
  /** The `registry` settings that replace the public registry. */
  replaces?: RegExp;
  /** The hosts of the public registry. The first is the one that settings name. */
  defaults: string[];
}

const TOOLS: Tool[] = [
  {
    commands: /^(npm|npx|pnpm|pnpx|yarn|bun|bunx|corepack) /,
    files: ['.npmrc', '.yarnrc.yml', '~/.npmrc', '~/.yarnrc.yml'],
    fileVariables: ['npm_config_userconfig', 'NPM_CONFIG_USERCONFIG'],
    registry: /^(npm_config_|@[^:]+:)?registry$|^npmRegistryServer$|^YARN_NPM_REGISTRY_SERVER$/i,
    replaces: /^(npm_config_)?registry$/i,
    defaults: ['registry.npmjs.org', 'registry.yarnpkg.com'],
  },
  {
    commands: /^(python[\d.]* -m )?(pip[\d.]*|uv|uvx|pipx|poetry|pdm|tox) /,
    files: [
      '~/.config/pip/pip.conf',
      '~/.pip/pip.conf',
      '/etc/pip.conf',
      '.venv/pip.conf',
      'uv.toml',
      '~/.config/uv/uv.toml',
      '~/Library/Application Support/pip/pip.conf',
    ],
    fileVariables: ['PIP_CONFIG_FILE'],
    registry: /^((PIP|UV)_)?((extra[-_])?index[-_]url|default[-_]index)$/i,
    replaces: /^((PIP|UV)_)?(index[-_]url|default[-_]index)$/i,
    defaults: ['pypi.org', 'files.pythonhosted.org'],
  },
  {
    commands: /^cargo /,
    files: ['.cargo/config.toml', '.cargo/config', '~/.cargo/config.toml', '~/.cargo/config'],
    registry: /^(registry|index|CARGO_REGISTRIES_\w+_INDEX)$/,
    replaces: /^registry$/,
    defaults: ['index.crates.io', 'static.crates.io'],
  },
  {
    commands: /^go /,
    files: GO_SETTINGS,
    registry: /^GOPROXY$/,
    replaces: /^GOPROXY$/,
    defaults: ['proxy.golang.org', 'sum.golang.org'],
  },
  {
    commands: /^(bundle|gem) /,
    files: [],
    registry: /^BUNDLE_MIRROR/,
    defaults: ['rubygems.org', 'index.rubygems.org'],
  },
  { commands: /^composer /, files: [], registry: /^$/, defaults: ['repo.packagist.org'] },
  { commands: /^(mvnw?|gradlew?) /, files: [], registry: /^MVNW_REPOURL$/, defaults: ['repo.maven.apache.org'] },
  { commands: /^(dotnet|nuget) /, files: [], registry: /^$/, defaults: ['api.nuget.org'] },
];

const URLS = /[a-z+]+:\/\/[^\s"',|\]]+/gi;

/** The registries from which these commands download, by the user's own settings. */
export function registriesFor(commands: string[], root: string): string[] {
  const lines = commands.map((command) => `${command.replace(/^\S*\//, '')} `);
  const tools = TOOLS.filter((tool) => lines.some((line) => tool.commands.test(line)));
  return [...new Set(tools.flatMap((tool) => registriesOf(tool, root)))];
}

/** The proxy in a package manager's or git's settings, and the hosts that bypass it. Project files are not read. */
export function configuredProxy(): { address: string; exceptions: string[] } | undefined {
  const files = [...TOOLS.flatMap(filesOf), '~/.gitconfig'].filter(
    (file) => file.startsWith('~') || path.isAbsolute(file),
  );
  const settings = [...variables(), ...files.flatMap((file) => settingsIn(file))];
  const valuesOf = (pattern: RegExp): string[] =>
    settings.filter(([name]) => pattern.test(name)).map(([, value]) => value);
  const address = valuesOf(/^((npm_config_)?(https[-_])?|PIP_|CARGO_HTTP_)proxy$/i).find((value) =>
    /:\d|:\/\//.test(value),
  );
  const exceptions = valuesOf(/^(npm_config_)?no[-_]?proxy$/i).flatMap(
    (value) => value.toLowerCase().match(/[^\s,]+/g) ?? [],
  );
  return address === undefined ? undefined : { address, exceptions };
}

function registriesOf(tool: Tool, root: string): string[] {
  const settings = [...variables(), ...filesOf(tool).flatMap((file) => settingsIn(file, root))];
  const destinationsOf = ([, value]: [string, string]): string[] =>
    (value.match(URLS) ?? []).flatMap((url) => parseDestination(url) ?? []);
  const named = settings.filter(([name]) => tool.registry.test(name));
  // Variables come first and then the nearest file, as in the tools themselves.
  const main = named.find((setting) => tool.replaces?.test(setting[0]) && destinationsOf(setting).length > 0);
  const others = named.filter(([name]) => !tool.replaces?.test(name));
  const own = [...(main ? [main] : []), ...others].flatMap(destinationsOf);
  return main && !own.includes(tool.defaults[0] ?? '') ? own : [...tool.defaults, ...own];
}

function filesOf({ files, fileVariables = [] }: Tool): string[] {
  return [...fileVariables.flatMap((name) => process.env[name] ?? []), ...files];
}

function variables(): [string, string][] {
  return Object.entries(process.env).map(([name, value = '']) => [name, value]);
}
