import { WHOLE_NETWORK } from '../../exec/network/destinations.js';
import { isPlainAgreement } from '../../protocol/agreement.js';
import type { Assessment } from '../../protocol/events/permissions.js';
import {
  isHandoff,
  type Answer,
  type ApprovalRequest,
  type Asker,
  type Question,
  type TrustRequest,
} from '../../protocol/questions.js';
import { describeLack } from '../../protocol/sandbox-words.js';
import type { Keyboard } from './keyboard.js';
import { printStatus } from './text.js';
import { verdictLines } from './verdict.js';

const ANSWERS = new Map<string, Answer>([
  ['y', 'once'],
  ['yes', 'once'],
  ['s', 'session'],
  ['a', 'always'],
  ['n', 'no'],
  ['no', 'no'],
  ['', 'no'],
]);

const REASONS: Record<Assessment['reason'], string> = {
  reads: 'it only reads',
  draft: 'it changes only the draft',
  sandboxed: 'it runs in the sandbox',
  unclear: 'what it runs cannot be told from its text',
  network: 'it could send out whatever it can read',
  secrets: 'it gets your real secrets, and the model reads its output',
  service: 'it reaches a service on this machine, whose data no reject restores',
  unsandboxed: 'it has no sandbox',
  privileged: "it asks for another user's rights, without a sandbox",
  destructive: 'it deletes or ends something outside the draft',
  publishes: 'it acts on another machine',
  'runs-download': 'it runs what it downloads',
  containers: 'it uses a container engine, which no sandbox holds',
  workspace: 'it runs on your real files',
  web: 'the host sees the whole address',
  'local-address': 'the address may be on your own network',
  mcp: 'it acts outside the draft',
  agent: 'the agent and its commands can send whatever they read to these hosts',
  'unsandboxed-agent':
    'without a sandbox, the agent can change your real files, read your secrets and use the whole network',
};

/** Asks the user at the terminal. For an approval, any text but the offered choices is a no with a comment. */
export async function askInTerminal(keyboard: Keyboard, question: Question): Promise<Answer> {
  const showAndAsk = (lines: string[], prompt: string): Promise<string> => {
    keyboard.above(() => printStatus(lines.join('\n'), 'yellow'));
    return keyboard.ask(prompt);
  };
  switch (question.kind) {
    case 'trust': {
      const { file, server, content, earlier, agent } = question;
      const what = server === undefined ? '' : `the MCP server ${server} `;
      const lines = [
        ...askerLines(agent),
        content,
        `This is ${what}from ${file}. It runs as you, outside the sandbox.`,
        ...changeLines(earlier),
      ];
      return ANSWERS.get((await showAndAsk(lines, 'Trust it? [y]es, [n]o: ')).toLowerCase()) === 'once' ? 'once' : 'no';
    }
    case 'ask': {
      const { text, options = [] } = question;
      const lines = [text, ...options.map((option, at) => `  ${at + 1}. ${option}`)];
      const line = await showAndAsk(lines, 'Your answer, or Enter to let Tiller decide: ');
      return { text: options[Number(line) - 1] ?? line };
    }
    case 'wait':
      return 'no';
    default: {
      const canRemember = question.kind === 'tool' && !isHandoff(question);
      const choices = canRemember ? '[y]es, this [s]ession, [a]lways' : '[y]es';
      const line = await showAndAsk(linesOf(question), `${choices}, [n]o, or say what to do instead: `);
      if (question.plan && isPlainAgreement(line)) return 'once';
      const answer = ANSWERS.get(line.toLowerCase()) ?? { text: line };
      return !canRemember && (answer === 'session' || answer === 'always') ? 'no' : answer;
    }
  }
}

function linesOf(request: ApprovalRequest): string[] {
  const { plan, tool, subject, risk, reason, agent, why, verdict } = request;
  if (plan)
    return [
      'Approve this plan?',
      ...plan.steps.map((step, at) => `  ${at + 1}. ${step}`),
      `  Check: ${plan.check ?? 'none'}`,
    ];
  return [
    ...(verdict ? verdictLines(verdict) : []),
    ...(why ? [why] : []),
    ...askerLines(agent),
    `Allow this? The risk is ${risk}: ${REASONS[reason]}.`,
    `  ${tool}: ${subject}`,
    ...[...accessOf(request), ...withoutSandbox(request)].map((line) => `  ${line}`),
  ];
}

function askerLines(agent: Asker | undefined): string[] {
  return agent ? [`The ${agent.role} agent asks. Its task: ${agent.task.replace(/\s+/g, ' ')}`] : [];
}

function changeLines(earlier: TrustRequest['earlier']): string[] {
  if (!earlier) return [];
  const since = `since you ${earlier.wasTrusted ? 'trusted' : 'declined'} it`;
  if (!earlier.changes) return [`It has changed ${since}.`];
  if (earlier.changes.length === 0) return [`Nothing has changed ${since}.`];
  const lines = earlier.changes.map(({ how, name, values = [], count }) =>
    [`  ${how}:`, count && `${count} of`, name, ...values].filter(Boolean).join(' '),
  );
  return [`What has changed ${since}:`, ...lines];
}

function withoutSandbox({ projectCommands, lack }: ApprovalRequest): string[] {
  const covered = projectCommands && [
    `Session and always cover ${projectCommands.join(', ')}, also with arguments, and the tools that they run.`,
    'Each runs code that the model has written, with your files, logins and network.',
  ];
  const remedy = lack?.remedy?.kind === 'command' ? [describeLack(lack), `  ${lack.remedy.command}`] : [];
  return [...(covered ?? []), ...remedy];
}

/** The access that an approval would give. */
function accessOf({ action, destinations = [], hasLogins, isPublished, hasSecrets }: ApprovalRequest): string[] {
  const reached = destinations.map((name) => (name === WHOLE_NETWORK ? 'the whole network' : name)).join(', ');
  return [
    ...(reached ? [`It may reach: ${reached}`] : []),
    ...(hasLogins ? ['It can use your logins for these registries.'] : []),
    ...(isPublished ? ['Its servers can be opened from this machine.'] : []),
    ...(hasSecrets ? ['It gets your real secrets.'] : []),
    ...(reached && action?.kind === 'check' ? ['The check runs the draft with your real secrets.'] : []),
  ];
}
