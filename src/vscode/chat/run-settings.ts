import * as vscode from 'vscode';
import { orUndefined } from '../../base/errors.js';
import type { SessionConfig } from '../../session/types.js';
import { withoutMinimums, type AnswerThresholds } from '../../verify/answer-verdict.js';
import type { Thresholds } from '../../verify/verdict.js';
import { selectedPython, terminalVariables } from '../editor/toolchain.js';

type RunSettings = Pick<
  SessionConfig,
  | 'maxIterations'
  | 'toolExecution'
  | 'steering'
  | 'replicaBudgetBytes'
  | 'goal'
  | 'autoApprovePlans'
  | 'security'
  | 'answerThresholds'
  | 'lessonTokens'
  | 'python'
  | 'env'
  | 'languageServers'
  | 'browserPath'
>;

export function runSettings(folder: vscode.Uri): RunSettings {
  const settings = vscode.workspace.getConfiguration('tiller', folder);
  return {
    maxIterations: settings.get('run.maxTurns'),
    toolExecution: settings.get('run.toolExecution'),
    steering: settings.get('steering'),
    replicaBudgetBytes: settings.get('replica.budgetMegabytes', 2048) * 2 ** 20,
    goal: {
      maxAttempts: settings.get('goal.maxAttempts'),
      timeoutMs: settings.get('goal.timeoutSeconds', 120) * 1000,
      slowMs: settings.get('goal.slowSeconds', 5) * 1000,
    },
    autoApprovePlans: settings.get('plan.autoApprove'),
    security: securitySettings(),
    answerThresholds: settings.get('answer.thresholds'),
    lessonTokens: settings.get('lessons.maxTokens'),
    python: () => selectedPython(folder),
    env: terminalVariables(folder),
    languageServers: settings.inspect<SessionConfig['languageServers']>('languageServers')?.globalValue,
    browserPath: settings.inspect<string>('browser.path')?.globalValue,
  };
}

/** Reads only the user's own settings. A default would override the policy file, and a workspace is not trusted. */
export function securitySettings(): SessionConfig['security'] {
  const settings = vscode.workspace.getConfiguration('tiller.security');
  const names = [
    'sandboxMode',
    'containerImage',
    'containerEngine',
    'role',
    'requireApproval',
    'allow',
    'deny',
    'writable',
    'hidden',
  ];
  const given = names.map((name) => [name, settings.inspect(name)?.globalValue] as const);
  return Object.fromEntries(given.filter(([, value]) => value !== undefined && value !== ''));
}

export function thresholdSettings(folder: vscode.Uri): Partial<Thresholds> {
  const settings = vscode.workspace.getConfiguration('tiller.verdict', folder);
  return {
    confidence: settings.get('confidence'),
    quality: settings.get('quality'),
    review: settings.get('review'),
    place: settings.get('place'),
    rating: settings.get('rating'),
  };
}

/** Invalid thresholds are refused when an answer is improved. For display, the defaults replace them. */
export function answerSettings(folder: vscode.Uri): AnswerThresholds {
  return orUndefined(() => withoutMinimums(runSettings(folder).answerThresholds)) ?? withoutMinimums();
}
