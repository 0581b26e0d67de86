import * as vscode from 'vscode';
import type { SessionConfig } from '../../session/types.js';

type RunSettings = Pick<SessionConfig, 'maxIterations' | 'toolExecution' | 'steering' | 'replicaBudgetBytes'>;

export function runSettings(folder: vscode.Uri): RunSettings {
  const settings = vscode.workspace.getConfiguration('tiller', folder);
  return {
    maxIterations: settings.get('run.maxTurns'),
    toolExecution: settings.get('run.toolExecution'),
    steering: settings.get('steering'),
    replicaBudgetBytes: settings.get('replica.budgetMegabytes', 2048) * 2 ** 20,
  };
}
