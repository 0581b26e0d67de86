// Looking for what is worth doing, and proposing it as goals.

import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import explorePrompt from '../../prompts/agents/explore.md';
import type { Agent } from '../goal/agent.js';
import { limitsOf } from '../goal/goal-options.js';
import { beginTask } from '../goal/task.js';
import { shortened } from '../loop/history.js';
import { describeEditor } from '../loop/prompt/context.js';
import type { ExploreOptions } from '../protocol/commands.js';
import type { ProposedGoal } from '../protocol/events/agents.js';
import type { Run, RunOutcome } from '../protocol/run.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { Draft } from '../runtime/draft.js';
import { abridged } from '../text/abridge.js';
import { fill } from '../text/template.js';
import { projectChecks } from '../verify/project/project-checks.js';
import { failuresOf } from '../verify/reports/report.js';
import { answerWith, carryOnAfter } from './parent-agent.js';
import { optionsForRole, quickTask, runSubagent, type Subagents } from './subagent.js';
import { proposeTool } from './tools/propose.js';

const KINDS_RUN = ['test', 'types', 'lint'];
const MARKERS = String.raw`\b(TODO|FIXME|HACK|XXX)\b`;
const MAX_GOALS = 5;
const MAX_MARKERS = 40;
const MAX_TESTS_NAMED = 20;
const MAX_OUTPUT_CHARACTERS = 2000;

export async function explore(
  text: string,
  options: ExploreOptions,
  parent: Agent,
  subagents: Subagents,
  run: Run,
): Promise<RunOutcome> {
  const { context } = parent;
  const task = text.trim() || l10n.t('Find what is most worth doing in this project.');
  beginTask({ message: task, mode: 'quick', via: 'explore', attachments: options.attachments }, context);
  const failing = await failingChecks(context, run);
  const leads = [
    ...[...failing].map(
      ([command, text]) => `<failing-check command=${JSON.stringify(command)}>\n${text}\n</failing-check>`,
    ),
    describeEditor({ problems: options.problems }, await context.project())?.text,
    await markers(context.draft, run),
  ];

  let proposed: ProposedGoal[] = [];
  const propose: typeof proposeTool = {
    ...proposeTool,
    execute(input, call) {
      proposed = input.goals.slice(0, MAX_GOALS).map(({ text, command }) => ({ text, command: command || undefined }));
      return proposeTool.execute(input, call);
    },
  };
  const message = fill(explorePrompt, { wish: task, leads: leads.filter(Boolean).join('\n\n') || 'There are none.' });
  const assignment = {
    ...optionsForRole(subagents.roles.get('explore'), subagents),
    task,
    within: run,
    extraTools: [propose],
  };
  const report = await runSubagent(assignment, quickTask(message, options), subagents);
  answerWith(report, context.log, run);

  // A check that fails is worth a goal, whatever has become of the model.
  const unclaimed = [...failing.keys()].filter((command) => !proposed.some((goal) => goal.command === command));
  const goals = [...unclaimed.map((command) => ({ text: l10n.t('{0} passes', command), command })), ...proposed];
  if (goals.length > 0 || report.outcome === 'done') context.log.record({ type: 'proposals', goals });
  return carryOnAfter(report, parent, run);
}

/** The user has named none of these checks, so each is approved like a command of the model's, and has no network. */
async function failingChecks(
  { cwd, python, approvals, verifier, config }: AgentContext,
  { signal }: Run,
): Promise<Map<string, string>> {
  const checks = projectChecks({ cwd, python });
  const failing = new Map<string, string>();
  for (const { command } of KINDS_RUN.flatMap((kind) => checks.find((check) => check.kind === kind) ?? [])) {
    const request = {
      callId: randomUUID(),
      tool: 'check',
      subject: command,
      action: { kind: 'command', command },
    } as const;
    if (!(await approvals.isAllowed(request, signal))) continue;
    const { timeoutMs } = limitsOf(config.goal);
    const run = await verifier.run({ command, timeoutMs, isOffline: true, signal });
    const { passed } = run;
    // A model reads this output.
    const { report, output } = (!passed && (await run.withStandIns?.())) || run;
    const names = abridged(
      failuresOf(report).map(({ name }) => name),
      MAX_TESTS_NAMED,
    );
    if (!passed) failing.set(command, names.join('\n') || shortened(output.trim(), MAX_OUTPUT_CHARACTERS));
  }
  return failing;
}

async function markers({ files }: Draft, { signal }: Run): Promise<string | undefined> {
  const list = await files.list('', signal);
  const matches = await list.search({ pattern: MARKERS }, { filter: () => true, limit: MAX_MARKERS });
  const lines = matches.map(({ path, line, text }) => `${path}:${line}: ${text.trim()}`);
  return lines.length > 0 ? `<todos>\n${lines.join('\n')}\n</todos>` : undefined;
}
