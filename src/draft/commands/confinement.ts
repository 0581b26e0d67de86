import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../base/absolute-paths.js';
import { localPort } from '../../exec/network/destinations.js';
import { NetworkAccess, type NetworkRules } from '../../exec/network/network-access.js';
import { activated, pythonEnvironment, type Project, type PythonEnvironment } from '../../exec/python/environment.js';
import { withRipgrep } from '../../exec/ripgrep.js';
import { credentialPaths, realPaths } from '../../exec/sandbox/hidden.js';
import {
  bindsReplica,
  sandboxFor,
  type Access,
  type Sandbox,
  type SandboxSettings,
} from '../../exec/sandbox/sandbox.js';
import type { StandInOptions } from '../../secrets/stand-ins.js';
import { replicaRoots } from '../../store/replica-folders.js';
import type { Purpose } from '../replica/pool.js';
import type { CommandSetup } from '../replica/replica-shell.js';
import type { SyncOptions } from '../replica/tree-messages.js';

export interface ConfinementDependencies {
  /** Asked before each command. */
  settings: () => SandboxSettings;
  secrets: {
    environment(): NodeJS.ProcessEnv;
    environmentWithStandIns(): NodeJS.ProcessEnv;
    standInOptions(): StandInOptions;
    loginFileCopies(): CommandSetup['loginCopies'];
  };
  /** The ports of the services that the user has allowed. */
  ports: () => number[];
  rules: () => NetworkRules;
  /** Tiller's own store. */
  home: string;
  project: () => Project;
}

/** What the replica must be like for a command. */
interface ReplicaSetup {
  isBound: boolean;
  secrets: Omit<SyncOptions, 'hidden'>;
}

const OF_PACKAGE_MANAGER =
  /^(npm|yarn|pnpm|bun|pip|uv|poetry|cargo|bundle|composer|maven|gradle|nuget)_|^(NODE_AUTH_TOKEN|GOPROXY)$|NPM_(AUTH_)?TOKEN$|REGISTRY_TOKEN$/i;

/** Works out what a command gets, from the settings of the moment and what has been allowed for it. */
export class Confinement {
  constructor(private readonly deps: ConfinementDependencies) {}

  get env(): NodeJS.ProcessEnv {
    return this.deps.secrets.environment();
  }

  get python(): PythonEnvironment | undefined {
    return pythonEnvironment(this.deps.project());
  }

  /** Undefined if a command with this access runs without a sandbox. */
  async sandboxFor(access: Access): Promise<Sandbox | undefined> {
    const settings = this.deps.settings();
    return effectiveSandbox(await sandboxFor(settings), settings, access);
  }

  async setupFor(purpose: Purpose, access: Access): Promise<CommandSetup & ReplicaSetup> {
    const { destinations = [], isPublished, watchedPorts, madeUpVariables = [], screensHistory = false } = access;
    const { hasSecrets = purpose === 'check', agentPaths } = access;
    const settings = this.deps.settings();
    const sandbox = await sandboxFor(settings);
    const isReadOnly = settings.sandboxMode === 'read-only';
    const isHidden = (folder: string): boolean => realPaths(settings.hidden).some((above) => isWithin(above, folder));
    // Without a sandbox, any command may be an install, and the user has approved each.
    const hasLogins = access.hasLogins === true || sandbox.kind === 'none';
    // Without a host to log in to, even a check has no use for logins.
    const usesLogins = hasLogins || (hasSecrets && (purpose === 'work' || destinations.length > 0));
    const { allowed, denied } = this.deps.rules();
    // A check gets only its own destinations, since those allowed for commands may include the user's running app.
    const alreadyAllowed = purpose === 'check' || isReadOnly ? [] : [...allowed, ...this.deps.ports().map(localPort)];
    const effective = effectiveSandbox(sandbox, settings, access);
    const env = this.envWith((name) =>
      hasSecrets ? !madeUpVariables.includes(name) : hasLogins && OF_PACKAGE_MANAGER.test(name),
    );
    return {
      sandbox: effective,
      isBound: await bindsReplica(sandbox, settings),
      // What a check writes is thrown away.
      isReadOnly: isReadOnly && purpose === 'work',
      env: this.withPython(env, {
        mayRunDraft: purpose === 'check' || effective !== undefined || access.runsPython === true,
        mayInstall: hasLogins,
      }),
      secrets: {
        realSecrets: hasSecrets,
        registryLogins: hasLogins,
        screensHistory,
        standIns: this.deps.secrets.standInOptions(),
      },
      scratch: purpose === 'check' && hasSecrets ? 'secrets' : 'stand-ins',
      hidden: [...credentialPaths(), this.deps.home, ...replicaRoots(), ...settings.hidden],
      agentPaths,
      writable: isReadOnly ? [] : realPaths(settings.writable).filter((folder) => !isHidden(folder)),
      loginCopies: usesLogins ? [] : this.deps.secrets.loginFileCopies(),
      hasGitLogins: hasSecrets && usesLogins,
      network: new NetworkAccess({ allowed: [...destinations, ...alreadyAllowed], denied, isPublished, watchedPorts }),
    };
  }

  private withPython(
    env: NodeJS.ProcessEnv,
    { mayRunDraft, mayInstall }: { mayRunDraft: boolean; mayInstall: boolean },
  ): NodeJS.ProcessEnv {
    const project = this.deps.project();
    const python = pythonEnvironment(project);
    const { cwd } = project;
    // The model can write to an environment in the project. On the PATH, that could turn an allowed `git` into any code.
    if (!python || (!mayRunDraft && isWithin(cwd, python.prefix))) return env;
    // In a replica `uv run` takes the project for changed, and would build it again with tools from the network.
    const skipsSync = !mayInstall && fs.existsSync(path.join(cwd, 'uv.lock'));
    return { ...(skipsSync && { UV_NO_SYNC: '1' }), ...activated(env, python) };
  }

  /** The environment, with real values where `isReal` says so, and stand-ins for the other secrets. */
  private envWith(isReal: (name: string) => boolean): NodeJS.ProcessEnv {
    const real = Object.entries(this.env).filter(([name]) => isReal(name));
    return withRipgrep({ ...this.deps.secrets.environmentWithStandIns(), ...Object.fromEntries(real) });
  }
}

function effectiveSandbox(
  sandbox: Sandbox,
  { sandboxMode }: SandboxSettings,
  { leavesSandbox }: Access,
): Sandbox | undefined {
  return sandbox.kind === 'none' || (leavesSandbox && sandboxMode === 'workspace-write') ? undefined : sandbox;
}
