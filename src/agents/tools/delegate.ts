import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/delegate.md';
import { Refusal } from '../../base/errors.js';
import { shortened } from '../../loop/history.js';
import type { ToolLabel } from '../../protocol/tool-label.js';
import { defineTool, type Tool } from '../../tools/tool.js';
import { accountOf } from '../account.js';
import type { AgentRole } from '../roles.js';
import { optionsForRole, quickTask, runSubagent, type Subagents } from '../subagent.js';

export const delegateLabel = (): ToolLabel => ({ icon: 'organization', verb: l10n.t('Delegate') });

const MAX_TASKS = 4;

const schema = z.object({ tasks: z.array(z.object({ role: z.string(), task: z.string().trim().min(1) })).min(1) });

/** Each call of an agent passes the same guard, gate and hooks as the main agent's would. */
export function delegateTool(subagents: Subagents): Tool<z.infer<typeof schema>> {
  const roleNamed = (name: string): AgentRole => {
    const all = subagents.roles.forDelegation;
    const role = all.find((candidate) => candidate.name === name.trim().toLowerCase());
    if (role) return role;
    throw new Refusal(`There is no role "${name}". The roles are: ${all.map((one) => one.name).join(', ')}.`, {
      fault: 'call',
    });
  };

  return defineTool({
    name: 'delegate',
    label: delegateLabel,
    description,
    schema,
    // Other agents start one sub-agent with each call.
    translate: (given) => ('tasks' in given ? given : { tasks: [given] }),
    subject: ({ tasks }) => tasks.map(({ role }) => role).join(', '),
    action: ({ tasks }) => ({
      kind: tasks.every(({ role }) => subagents.roles.onlyReads(roleNamed(role))) ? 'read' : 'write',
    }),
    runsAlone: true,
    forSubagents: 'never',

    async execute({ tasks }, { run, maxCharacters }) {
      if (tasks.length > MAX_TASKS) throw new Refusal(`Give at most ${MAX_TASKS} tasks at a time.`, { fault: 'call' });
      // No agent starts unless all can, since nobody would wait for it.
      const known = tasks.map(({ role, task }) => ({ role: roleNamed(role), task }));
      const ends = known.map(async (one) => {
        const { role, task } = one;
        const peers = known.filter((other) => other.role.name === role.name);
        const ordinal = peers.length > 1 ? { place: peers.indexOf(one) + 1, count: peers.length } : undefined;
        const assignment = { ...optionsForRole(role, subagents), task, ordinal, within: run, isDelegated: true };
        return { role, ...(await runSubagent(assignment, quickTask(task), subagents)) };
      });
      const reports = (await Promise.all(ends)).map(({ id, role, outcome, detail }) => {
        const account = accountOf(id, subagents.parent.log.timeline.since(1));
        const body = [shortened(detail, maxCharacters / tasks.length), account].filter(Boolean).join('\n\n');
        return `<report role="${role.name}" outcome="${outcome}">\n${body}\n</report>`;
      });
      return { content: reports.join('\n') };
    },
  });
}
