// Tries the sandbox and the project's check, in the way that a task would use them.
import * as l10n from '@vscode/l10n';
import { pythonEnvironment, type Project } from '../../exec/python/environment.js';
import { platform } from '../../platform/platform.js';
import { isGap, type FindingKind } from '../../protocol/events/verdicts.js';
import { describeLack } from '../../protocol/sandbox-words.js';
import { defaultCheck } from '../../verify/project/project-checks.js';
import type { AgentSession } from '../types.js';
import type { Outcome } from './diagnosis.js';

const LAST_LINES = 12;
const MAX_TESTS = 5;
const MAX_LINE = 200;

export async function trySandbox(session: AgentSession, replicas: string): Promise<Outcome> {
  const { outcome } = await session.verify({ command: 'echo ready' });
  const lack = session
    .events()
    .flatMap((event) => (event.type === 'approval' || event.type === 'permit' ? (event.lack ?? []) : []))[0];
  if (outcome !== 'passed') {
    return {
      status: 'failed',
      detail: `${l10n.t('No command runs in a replica in {0}.', replicas)}\n${lastOutputOf(session)}`,
      remedy: l10n.t('Check the shell, and the settings for the sandbox.'),
    };
  }
  if (!lack) return { status: 'ok', detail: l10n.t('Commands run in the sandbox. Replicas are in {0}.', replicas) };
  return {
    status: 'warning',
    detail: l10n.t('There is none, so commands ask first. Replicas are in {0}.', replicas),
    remedy: [describeLack(lack), lack.remedy?.kind === 'command' && lack.remedy.command].filter(Boolean).join('\n'),
    action: lack.remedy && 'set-up-sandbox',
  };
}

export async function tryCheck(session: AgentSession, project: Project): Promise<Outcome> {
  const command = defaultCheck(project)?.command;
  if (command === undefined) {
    return {
      status: 'warning',
      detail: l10n.t('The project has no test, lint or build command that Tiller knows, so work goes unchecked.'),
      remedy: l10n.t('Add a test script, a "test" target in a Makefile or a test task in .vscode/tasks.json.'),
    };
  }
  const { outcome, summary, findings } = await session.verify({ command });
  const python =
    pythonEnvironment(project)?.interpreter ??
    (/pytest|mypy|ruff/.test(command) && l10n.t('No environment was found. Make one, or select it in the editor.'));
  const detail = [summary, python && l10n.t('Python: {0}', python)].filter(Boolean).join('\n');
  if (outcome === 'passed') return { status: 'ok', detail };
  const causes = findings.filter((finding) => isGap(finding) || finding.kind === 'sandbox');
  const install = platform.isPosix
    ? l10n.t(
        "Install the project's tools and dependencies. If the command works in your terminal, start Tiller or the editor from there.",
      )
    : l10n.t("Install the project's tools and dependencies. If you have just installed a program, restart the editor.");
  const compare = l10n.t('Run {0} in your terminal. If it fails there too, Tiller is not the cause.', command);
  const failing = findings.flatMap(({ kind, message }) =>
    kind === 'failing-test' || kind === 'old-failure' ? message.split('\n', 1) : [],
  );
  const own: Partial<Record<FindingKind, string>> = {
    'set-up': install,
    network: l10n.t('The check needs a host or a service, which this test does not allow. A task asks you for it.'),
  };
  const remedies = causes.map(({ kind, message }) => own[kind] ?? message);
  return {
    status: causes.some(({ kind }) => kind !== 'network') ? 'failed' : 'warning',
    detail: `${detail}\n${failing.length > 0 ? asQuote(failing.slice(0, MAX_TESTS)) : lastOutputOf(session)}`.trim(),
    remedy: remedies.length > 0 ? remedies.join('\n') : compare,
  };
}

/** From the log, in which the project's secrets are redacted. */
function lastOutputOf(session: AgentSession): string {
  const output = session.events().findLast((event) => event.type === 'check')?.output ?? '';
  const lines = output.split('\n').filter((line) => line.trim() !== '');
  return asQuote(lines.slice(-LAST_LINES));
}

function asQuote(lines: string[]): string {
  return lines.map((line) => `| ${line.slice(0, MAX_LINE)}`).join('\n');
}
