import { runsInstall } from '../draft/review/installs.js';
import { messageForUser, type CodeError } from '../protocol/events/code-errors.js';
import type { Finding } from '../protocol/events/verdicts.js';
import { isRunning } from '../protocol/state/state.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { Feature } from '../runtime/feature.js';
import { warner } from '../runtime/warnings.js';
import { isData, serverKinds, type LanguageSettings } from './catalog.js';
import { DraftErrors, unconfirmed } from './draft-errors.js';
import { LanguageServers } from './servers.js';
import { symbolTool } from './symbol-tool.js';
import { ToldErrors } from './told-errors.js';

export interface LanguagesFeature extends Feature {
  /** A sub-agent in the main draft shares its servers. One with a draft of its own gets its own. */
  forAgent(context: AgentContext): Feature;
}

/** The servers of one draft, and the errors that they find in it. */
interface Diagnostics {
  servers: LanguageServers;
  errors: DraftErrors;
}

/** Cargo and Go add a dependency to a store outside the project. */
const FETCHES = /\b(cargo (add|fetch|update)|go (get|mod))\b/;

/** Language servers on the draft: the errors that the work causes, and a tool for symbols. */
export function languagesFeature(main: AgentContext, settings: LanguageSettings): LanguagesFeature {
  const shared = createDiagnostics(main, settings);
  const warnOnce = warner('language-server', main.log);
  return {
    ...agentsPart(main, shared),
    onWorkStart: () => Promise.resolve(warnOnce(serverKinds(settings).errors)),
    onUsersChange: (path) => shared.errors.noteUsersChange(path),
    dispose: () => shared.errors.dispose(),
    forAgent(context) {
      if (context.draft === main.draft) return agentsPart(context, shared);
      const own = createDiagnostics(context, settings);
      return { ...agentsPart(context, own), dispose: () => own.errors.dispose() };
    },
  };
}

function createDiagnostics(owner: AgentContext, settings: LanguageSettings): Diagnostics {
  const servers = new LanguageServers(owner, settings);
  const errors = new DraftErrors(owner, servers);
  owner.log.subscribe((event) => errors.apply(event));
  return { servers, errors };
}

/** What one agent gets of a draft's servers. */
function agentsPart(context: AgentContext, { servers, errors }: Diagnostics): Feature {
  const { log, approvals, draft } = context;
  const told = log.timeline.add(new ToldErrors(log));
  /** An agent that only reads is not told of errors. */
  let hasActed = false;
  let hasServer = false;
  const noteCommand = (command: string): void =>
    errors.noteCommand({ isInstall: runsInstall(command) || FETCHES.test(command) });

  context.findingSources.push(async (signal) => {
    await errors.settle({ approvals, signal });
    return (errors.isCurrent ? errors.errors : errors.errors.map(unconfirmed)).map(findingOf);
  });
  return {
    tools: [symbolTool(context, servers, () => hasServer)],
    async context(project) {
      const files = [...draft.changeSet.all().map(({ path }) => path), ...project.filesNearTop()].filter(
        (file) => !isData(file),
      );
      hasServer ||= (await servers.serversFor(files)).length > 0;
      return [];
    },
    onRunStart: () => void (hasActed = false),
    onEvent(event) {
      if (event.type !== 'tool-result' || !event.external || !isRunning(log.state)) return;
      hasActed ||= event.name === 'edit' || event.name === 'shell';
      if (event.name === 'shell') noteCommand(event.external.subject);
    },
    toolHook: {
      async after({ tool, input }, _, signal, { isLastOfReply }) {
        const action = tool.action(input);
        hasActed ||= action.kind === 'write' || action.kind === 'command';
        if (action.kind === 'command') noteCommand(action.command);
        // Between two edits of one reply, the code is often broken on purpose.
        if (!hasActed || !isLastOfReply) return undefined;
        await errors.update({ approvals, signal }).catch(ignoreFailure);
        return errors.isCurrent ? told.tell(errors.errors) : undefined;
      },
    },
    async onAnswer(signal) {
      if (!hasActed) return false;
      const onWait = (): void => log.show({ type: 'awaiting-errors', since: Date.now() });
      await errors.settle({ approvals, signal }, onWait).catch(ignoreFailure);
      const text = errors.isCurrent && !signal.aborted && told.hasUntold(errors.errors) && told.tell(errors.errors);
      if (text) log.record({ type: 'note', text, isOutput: true });
      return Boolean(text);
    },
  };
}

/** The call or the answer stands, even if the run is stopped while the user is asked about a server. */
function ignoreFailure(): void {
  return undefined;
}

function findingOf(error: CodeError): Finding {
  return { kind: 'new-error', path: error.path, line: error.line, message: messageForUser(error) };
}
