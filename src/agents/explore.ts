// Looking for what is worth doing, and proposing it as goals.

import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import explorePrompt from '../../prompts/agents/explore.md';
import { limitsOf } from '../goal/goal-options.js';
import { projectChecks } from '../goal/project-checks.js';
import { beginTask } from '../goal/task.js';
import { shortened } from '../loop/history.js';
import { describeEditor, type EditorContext } from '../loop/prompt/context.js';
import type { RunOutcome, Run } from '../loop/run.js';
import type { ProposedGoal } from '../protocol/events/agents.js';
import type { Attached } from '../protocol/events/attachments.js';
import { abridged } from '../text/abridge.js';
import { fill } from '../text/template.js';
import { failuresOf } from '../verify/reports/report.js';
import { answerWith, carryOn, type ParentAgent } from './parent-agent.js';
import { quickTask, runSubagent, optionsForRole } from './subagent.js';
import { proposeTool } from './tools/propose.js';

export type ExploreOptions = Attached & Pick<EditorContext, 'problems'>;

const KINDS_RUN = ['test', 'types', 'lint'];
const MARKERS = String.raw`\b(TODO|FIXME|HACK|XXX)\b`;
const MAX_MARKERS = 40;
const MAX_TESTS_NAMED = 20;
const MAX_OUTPUT_CHARACTERS = 2000;

export async function explore(wish: string, options: ExploreOptions, lead: ParentAgent, run: Run): Promise<RunOutcome> {
  const task = wish.trim() || l10n.t('Find what is most worth doing in this project.');
  beginTask({ message: task, mode: 'quick', via: 'explore', attachments: options.attachments }, lead);
  const failing = await failingChecks(lead, run);
  const leads = [
    ...[...failing].map(
      ([command, text]) => `<failing-check command=${JSON.stringify(command)}>\n${text}\n</failing-check>`,
    ),
    describeEditor({ problems: options.problems }, await lead.project())?.text,
    await markers(lead, run),
  ];

  let proposed: ProposedGoal[] = [];
  const extraTools = [proposeTool((goals) => (proposed = goals))];
  const message = fill(explorePrompt, { wish: task, leads: leads.filter(Boolean).join('\n\n') || 'There are none.' });
  const assignment = { ...optionsForRole(lead.roles.get('explore'), lead.router), task, within: run, extraTools };
  const report = await runSubagent(assignment, quickTask(message, options), lead);
  answerWith(report, lead, run);

  // A check that fails is worth a goal, whatever has become of the model.
  const unclaimed = [...failing.keys()].filter((command) => !proposed.some((goal) => goal.command === command));
  const goals = [...unclaimed.map((command) => ({ text: l10n.t('{0} passes', command), command })), ...proposed];
  if (goals.length > 0 || report.outcome === 'done') lead.events.record({ type: 'proposals', goals });
  return report.setback ?? carryOn(lead, run);
}

/** The user has named none of them, so each is let through like a command of the model's, and has no network. */
async function failingChecks(
  { cwd, approvals, verifier, settings }: ParentAgent,
  { signal }: Run,
): Promise<Map<string, string>> {
  const [checks, failing] = [projectChecks(cwd), new Map<string, string>()];
  for (const { command } of KINDS_RUN.flatMap((kind) => checks.find((check) => check.kind === kind) ?? [])) {
    const wish = {
      callId: randomUUID(),
      tool: 'check',
      subject: command,
      action: { kind: 'command', command },
    } as const;
    if (!(await approvals.isAllowed(wish, signal))) continue;
    const { timeoutMs } = limitsOf(settings.goal);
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

async function markers({ files }: ParentAgent, { signal }: Run): Promise<string | undefined> {
  const matches = await (await files.list('', signal)).search(MARKERS, { filter: () => true, limit: MAX_MARKERS });
  const lines = matches.map(({ path, line, text }) => `${path}:${line}: ${text.trim()}`);
  return lines.length > 0 ? `<todos>\n${lines.join('\n')}\n</todos>` : undefined;
}
