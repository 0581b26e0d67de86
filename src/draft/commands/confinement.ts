import { localPort } from '../../exec/network/destinations.js';
import { NetworkAccess, type NetworkRules } from '../../exec/network/network-access.js';
import { credentialPaths, isInside, realPaths } from '../../exec/sandbox/hidden.js';
import {
  bindsReplica,
  sandboxFor,
  type Access,
  type Sandbox,
  type SandboxSettings,
} from '../../exec/sandbox/sandbox.js';
import type { StandInOptions } from '../../secrets/stand-ins.js';
import type { Purpose } from '../replica/pool.js';
import type { Terms } from '../replica/replica-shell.js';
import type { SyncTerms } from '../replica/replica-tree.js';

export interface ConfinementParts {
  /** Asked before each command. */
  settings: () => SandboxSettings;
  secrets: {
    environment(): NodeJS.ProcessEnv;
    environmentWithStandIns(): NodeJS.ProcessEnv;
    standInOptions(): StandInOptions;
    loginFileCopies(): Terms['loginCopies'];
  };
  /** The ports of the services that the user has allowed. */
  ports: () => number[];
  /** The destinations that rules allow and deny. */
  rules: () => NetworkRules;
  /** Tiller's own store. */
  home: string;
}

/** What the replica must be like for a command. */
interface ReplicaTerms {
  isBound: boolean;
  secrets: Omit<SyncTerms, 'hidden'>;
}

const OF_PACKAGE_MANAGER =
  /^(npm|yarn|pnpm|bun|pip|uv|poetry|cargo|bundle|composer|maven|gradle|nuget)_|^(NODE_AUTH_TOKEN|GOPROXY)$|NPM_(AUTH_)?TOKEN$|REGISTRY_TOKEN$/i;

/** Works out what a command gets, from the settings of the moment and what has been allowed for it. */
export class Confinement {
  constructor(private readonly parts: ConfinementParts) {}

  get env(): NodeJS.ProcessEnv {
    return this.parts.secrets.environment();
  }

  /** Undefined if a command with this access runs without a sandbox. */
  async sandboxFor(access: Access): Promise<Sandbox | undefined> {
    const settings = this.parts.settings();
    return effectiveSandbox(await sandboxFor(settings), settings, access);
  }

  async termsFor(purpose: Purpose, access: Access): Promise<Terms & ReplicaTerms> {
    const { destinations = [], isPublished, watchedPorts, madeUpVariables = [], screensHistory = false } = access;
    const { hasSecrets = purpose === 'check' } = access;
    const settings = this.parts.settings();
    const sandbox = await sandboxFor(settings);
    const isReadOnly = settings.sandboxMode === 'read-only';
    const isHidden = (folder: string): boolean => realPaths(settings.hidden).some((above) => isInside(above, folder));
    // Without a sandbox, any command may be an install, and each has had its card.
    const hasLogins = access.hasLogins === true || sandbox.kind === 'none';
    // Without a host to log in to, even a check has no use for them.
    const usesLogins = hasLogins || (hasSecrets && (purpose === 'work' || destinations.length > 0));
    const { allowed, denied } = this.parts.rules();
    // A check is handed all that it may reach, since some of what commands may reach is the user's running app.
    const standing = purpose === 'check' || isReadOnly ? [] : [...allowed, ...this.parts.ports().map(localPort)];
    return {
      sandbox: effectiveSandbox(sandbox, settings, access),
      isBound: await bindsReplica(sandbox, settings),
      // What a check writes is thrown away.
      isReadOnly: isReadOnly && purpose === 'work',
      env: this.envWith((name) =>
        hasSecrets ? !madeUpVariables.includes(name) : hasLogins && OF_PACKAGE_MANAGER.test(name),
      ),
      secrets: {
        realSecrets: hasSecrets,
        registryLogins: hasLogins,
        screensHistory,
        standIns: this.parts.secrets.standInOptions(),
      },
      scratch: purpose === 'check' && hasSecrets ? 'secrets' : 'stand-ins',
      hidden: [...credentialPaths(), this.parts.home, ...settings.hidden],
      writable: isReadOnly ? [] : realPaths(settings.writable).filter((folder) => !isHidden(folder)),
      loginCopies: usesLogins ? [] : this.parts.secrets.loginFileCopies(),
      hasGitLogins: hasSecrets && usesLogins,
      network: new NetworkAccess({ allowed: [...destinations, ...standing], denied, isPublished, watchedPorts }),
    };
  }

  /** The other variables have stand-ins for their secrets. */
  private envWith(isReal: (name: string) => boolean): NodeJS.ProcessEnv {
    const real = Object.entries(this.env).filter(([name]) => isReal(name));
    return { ...this.parts.secrets.environmentWithStandIns(), ...Object.fromEntries(real) };
  }
}

function effectiveSandbox(
  sandbox: Sandbox,
  { sandboxMode }: SandboxSettings,
  { leavesSandbox }: Access,
): Sandbox | undefined {
  return sandbox.kind === 'none' || (leavesSandbox && sandboxMode === 'workspace-write') ? undefined : sandbox;
}
