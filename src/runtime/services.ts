import { ChangeSerializer } from '../draft/changes/change-serializer.js';
import { Confinement } from '../draft/commands/confinement.js';
import { DiskWorkspace, type Workspace } from '../draft/files/workspace.js';
import { destinationsIn } from '../exec/network/destinations.js';
import { registriesFor } from '../exec/network/tool-settings.js';
import type { Project } from '../exec/python/environment.js';
import { commandsIn } from '../exec/shell-syntax.js';
import { Grants } from '../guard/grants.js';
import { PolicyGuard, type Guard } from '../guard/guard.js';
import { administratorsPolicy } from '../guard/policy-file.js';
import { Policies, type Policy } from '../guard/policy.js';
import type { ProjectCommand } from '../guard/project-commands.js';
import type { DestinationsOf } from '../guard/reach.js';
import { networkRules } from '../guard/rules.js';
import { Secrets } from '../guard/secrets.js';
import { TypedUrls } from '../guard/typed-urls.js';
import type { ContentStore } from '../store/content-store.js';
import { usersPolicy, type Home } from '../store/home.js';
import { Ratings } from '../store/ratings.js';
import { CheckHistory } from '../verify/check/check-history.js';
import { parseCheck } from '../verify/check/parse-check.js';
import { projectCommandsOf } from '../verify/project/project-commands.js';
import type { AgentConfig } from './config.js';
import { SecretScan } from './secret-scan.js';

/** What all the agents of a session share. They have one guard, so a sub-agent can never do more than the main agent. */
export interface Services {
  runId: string;
  home: Home;
  /** The user's own files. The prompt is read from them, whatever an agent's draft lies over. */
  workspace: Workspace;
  forms: ChangeSerializer;
  ratings: Ratings;
  checkHistory: CheckHistory;
  secrets: Secrets;
  scan: SecretScan;
  grants: Grants;
  policies: Policies;
  policy: () => Policy;
  typedUrls: TypedUrls;
  guard: Guard;
  confinement: Confinement;
}

export function createServices(config: AgentConfig, home: Home, runId: string, content: ContentStore): Services {
  const secrets = new Secrets(home.top, () => config.env);
  const root = home.workspace;
  const grants = new Grants(home.grants);
  const scriptsOf = (line: string): string[][] => parseCheck(line, root).commands;
  const policies = new Policies({
    root,
    administratorsFiles: [administratorsPolicy(), ...(config.policyFile === undefined ? [] : [config.policyFile])],
    usersFile: usersPolicy(home.top),
    settings: () => config.security,
    grants,
    scriptsOf,
  });
  const policy = (): Policy => policies.current();
  const typedUrls = new TypedUrls();
  const destinationsOf: DestinationsOf = (line) => {
    const commands = [...commandsIn(line), ...scriptsOf(line)].map((words) => words.join(' '));
    return { named: destinationsIn([line, ...commands].join('\n')), registries: registriesFor(commands, root) };
  };
  const isTyped = (url: URL): boolean => typedUrls.has(url);
  const project = (): Project => ({ cwd: root, python: config.python?.() });
  const projectCommands = (): ProjectCommand[] => projectCommandsOf(project());
  const guard =
    config.guard ?? new PolicyGuard({ policy, grants, isTyped, scriptsOf, destinationsOf, projectCommands });
  const confinement = new Confinement({
    settings: policy,
    secrets,
    ports: () => grants.namesOf('port').map(Number),
    rules: () => networkRules(policy()),
    home: home.top,
    project,
  });
  return {
    runId,
    home,
    workspace: config.workspace ?? new DiskWorkspace(root, config.encoding),
    forms: new ChangeSerializer(content),
    ratings: new Ratings(home.session(runId)),
    checkHistory: new CheckHistory(),
    secrets,
    scan: new SecretScan(home, secrets, config.router),
    grants,
    policies,
    policy,
    typedUrls,
    guard,
    confinement,
  };
}
