import { runsInstall } from '../draft/review/installs.js';
import type { CodeError } from '../protocol/events/code-errors.js';
import type { Finding } from '../protocol/events/verdicts.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { Feature } from '../runtime/feature.js';
import { warner } from '../runtime/warnings.js';
import { serverKinds, type LanguageSettings } from './catalog.js';
import { DraftErrors } from './draft-errors.js';
import { LanguageServers } from './servers.js';
import { symbolTool } from './symbol-tool.js';
import { ToldErrors } from './told-errors.js';

export interface LanguagesFeature extends Feature {
  /** A sub-agent in the main draft shares its servers. One with a draft of its own gets its own. */
  forAgent(context: AgentContext): Feature;
}

/** Cargo and Go add a dependency to a store outside the project. */
const FETCHES = /\b(cargo (add|fetch|update)|go (get|mod))\b/;

/** Language servers on the draft: the errors that the work causes, and a tool for symbols. */
export function languagesFeature(main: AgentContext, settings: LanguageSettings): LanguagesFeature {
  const owner = (context: AgentContext): { feature: Feature; join: (agent: AgentContext) => Feature } => {
    const servers = new LanguageServers(context, settings);
    const errors = new DraftErrors(context, servers);
    const join = (agent: AgentContext): Feature => agentsPart(agent, servers, errors);
    context.log.subscribe((event) => errors.apply(event));
    const onUsersChange = (path: string): void => errors.noteUsersChange(path);
    return { join, feature: { ...join(context), onUsersChange, dispose: () => errors.dispose() } };
  };
  const { feature, join } = owner(main);
  const warnOnce = warner('language-server', main.log);
  return {
    ...feature,
    onWorkStart: () => Promise.resolve(warnOnce(serverKinds(settings).errors)),
    forAgent: (context) => (context.draft === main.draft ? join(context) : owner(context).feature),
  };
}

/** What one agent gets of a draft's servers. */
function agentsPart(context: AgentContext, servers: LanguageServers, errors: DraftErrors): Feature {
  const { log, approvals, draft } = context;
  const told = log.timeline.add(new ToldErrors(log));
  /** An agent that only reads is not told of errors. */
  let hasActed = false;
  let lastCallId: string | undefined;
  let hasServer = false;

  context.findingSources.push(async (signal) => {
    await errors.settle({ approvals, signal });
    return errors.isCurrent ? errors.errors.map(findingOf) : [];
  });
  return {
    tools: [symbolTool(context, servers, () => hasServer)],
    async context(project) {
      const files = [...draft.changeSet.all().map(({ path }) => path), ...project.filesNearTop()];
      hasServer ||= (await servers.serversFor(files)).length > 0;
      return [];
    },
    onRunStart: () => void (hasActed = false),
    onEvent(event) {
      if (event.type === 'reply') lastCallId = event.calls.at(-1)?.id;
    },
    toolHook: {
      async after({ id, tool, input }, _, signal) {
        const action = tool.action(input);
        hasActed ||= action.kind === 'write' || action.kind === 'command';
        if (action.kind === 'command')
          errors.noteCommand({ isInstall: runsInstall(action.command) || FETCHES.test(action.command) });
        // Between two edits of one reply, the code is often broken on purpose.
        if (!hasActed || id.replace(/\++$/, '') !== lastCallId) return undefined;
        await errors.update({ approvals, signal });
        return errors.isCurrent ? told.tell(errors.errors) : undefined;
      },
    },
    async onAnswer(signal) {
      if (!hasActed) return false;
      await errors.settle({ approvals, signal }, () => log.show({ type: 'awaiting-errors', since: Date.now() }));
      const text = errors.isCurrent && !signal.aborted && told.hasUntold(errors.errors) && told.tell(errors.errors);
      if (text) log.record({ type: 'note', text, isOutput: true });
      return Boolean(text);
    },
  };
}

function findingOf({ path, line, message }: CodeError): Finding {
  return { kind: 'new-error', path, line, message };
}
