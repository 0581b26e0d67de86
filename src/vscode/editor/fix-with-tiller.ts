import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import { taskCommandLine } from '../../verify/project/task-line.js';
import { Disposables } from '../disposables.js';
import { plainText } from '../plain-text.js';
import { PROPOSE } from './code-actions.js';

interface Failure {
  command: string;
  exitCode: number;
  output: string;
}

const MAX_OUTPUT_CHARACTERS = 3000;
const INTERRUPTED = 130;

/** Turns a failed task or a failed command into a message. The user reads it before it is sent. */
export class FixWithTiller extends Disposables {
  private readonly outputs = new WeakMap<vscode.TerminalShellExecution, Promise<string>>();
  private readonly failures = new WeakMap<vscode.Terminal, Failure>();

  constructor() {
    super();
    this.own(vscode.tasks.onDidEndTaskProcess((event) => this.offerForTask(event)));
    this.own(
      vscode.window.onDidStartTerminalShellExecution(({ execution }) =>
        this.outputs.set(execution, tailOf(execution.read())),
      ),
    );
    this.own(vscode.window.onDidEndTerminalShellExecution((event) => this.noteEnd(event)));
  }

  /** For the last command that failed in the active terminal. */
  async fixTerminal(): Promise<void> {
    const failure = vscode.window.activeTerminal && this.failures.get(vscode.window.activeTerminal);
    if (failure) {
      const { command, exitCode, output } = failure;
      const request = vscode.l10n.t('Fix this: `{0}` failed with exit code {1}.', command, exitCode);
      return propose(output ? `${request}\n\n\`\`\`\n${output}\n\`\`\`` : request);
    }
    void vscode.window.showInformationMessage(
      vscode.l10n.t('Tiller has seen no command fail in this terminal. It sees commands through shell integration.'),
    );
  }

  private async noteEnd({ terminal, execution, exitCode }: vscode.TerminalShellExecutionEndEvent): Promise<void> {
    if (!exitCode || exitCode === INTERRUPTED) return;
    const output = (await this.outputs.get(execution)) ?? '';
    this.failures.set(terminal, { command: execution.commandLine.value, exitCode, output });
  }

  private async offerForTask({ execution: { task }, exitCode }: vscode.TaskProcessEndEvent): Promise<void> {
    const isOffered = vscode.workspace.getConfiguration('tiller.fix').get<boolean>('offerForTasks');
    if (!exitCode || exitCode === INTERRUPTED || task.isBackground || !isOffered) return;
    const message = vscode.l10n.t('The task "{0}" failed.', plainText(task.name));
    if (!(await vscode.window.showWarningMessage(message, vscode.l10n.t('Fix with Tiller')))) return;
    const command = commandOf(task);
    await propose(
      command
        ? `/goal \`${command}\``
        : vscode.l10n.t('Fix this: the task "{0}" failed with exit code {1}.', task.name, exitCode),
    );
  }
}

async function propose(message: string): Promise<void> {
  await vscode.commands.executeCommand(PROPOSE, message);
}

/** Undefined for a task that only the editor can run. */
function commandOf({ execution, scope }: vscode.Task): string | undefined {
  const folder = typeof scope === 'object' ? scope : vscode.workspace.workspaceFolders?.[0];
  if (!execution || !('args' in execution) || !folder) return undefined;
  const textOf = (word: string | vscode.ShellQuotedString): string => (typeof word === 'string' ? word : word.value);
  const isShell = !('process' in execution);
  const command = textOf(isShell ? (execution.commandLine ?? execution.command ?? '') : execution.process);
  const line = taskCommandLine(
    { command, args: (execution.args ?? []).map(textOf), isShell, cwd: execution.options?.cwd },
    folder.uri.fsPath,
  );
  return line?.includes('`') ? undefined : line;
}

async function tailOf(chunks: AsyncIterable<string>): Promise<string> {
  let tail = '';
  for await (const chunk of chunks) tail = (tail + chunk).slice(-MAX_OUTPUT_CHARACTERS * 4);
  // The library knows colours, but not the marks that shell integration sets.
  // eslint-disable-next-line no-control-regex
  const text = stripVTControlCharacters(tail.replace(/\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)/g, ''));
  return text.replaceAll('\r', '').trim().slice(-MAX_OUTPUT_CHARACTERS).toWellFormed();
}
