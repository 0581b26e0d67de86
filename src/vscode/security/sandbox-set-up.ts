// Gets the user a sandbox: by a command in their terminal on Linux, and by WSL on Windows.
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { sandboxFor } from '../../exec/sandbox/sandbox.js';
import type { SandboxUnavailable } from '../../protocol/events/permissions.js';
import { describeLack } from '../../protocol/sandbox-words.js';
import { securitySettings } from '../chat/run-settings.js';

const POLL_MS = 2000;
const PATIENCE_MS = 600_000;
const REOPEN_IN_WSL = 'remote-wsl.reopenInWSL';

/** Undefined if commands have a sandbox, or a container. */
export async function sandboxLack(): Promise<SandboxUnavailable | undefined> {
  const { sandboxMode = 'workspace-write' } = securitySettings() ?? {};
  if (sandboxMode === 'container') return undefined;
  const sandbox = await sandboxFor({ sandboxMode, isolation: 'auto', writable: [], hidden: [] });
  return sandbox.kind === 'none' ? sandbox.reason : undefined;
}

/** The remedy is worked out here again, so the page has no say in what is run. */
export async function setUpSandbox(): Promise<void> {
  const lack = await sandboxLack();
  if (lack?.remedy?.kind === 'wsl') return reopenInWsl();
  if (lack?.remedy) return runInTerminal(lack.remedy.command);
  void vscode.window.showInformationMessage(lack ? describeLack(lack) : readyMessage());
}

/** The terminal runs sh, since the user's own shell may have another syntax. */
async function runInTerminal(command: string): Promise<void> {
  const script = 'printf "%s\\n\\n" "$1"; eval "$1"; printf "\\n%s" "$2"; read -r _';
  const terminal = vscode.window.createTerminal({
    name: vscode.l10n.t('Set up the sandbox'),
    shellPath: '/bin/sh',
    shellArgs: ['-c', script, 'sh', command, vscode.l10n.t('Press Enter to close.')],
    isTransient: true,
  });
  terminal.show();
  for (let waited = 0; waited < PATIENCE_MS; waited += POLL_MS) {
    const hasEnded = terminal.exitStatus !== undefined;
    if (!(await sandboxLack())) return void vscode.window.showInformationMessage(readyMessage());
    if (hasEnded) return;
    await sleep(POLL_MS);
  }
}

async function reopenInWsl(): Promise<void> {
  if ((await vscode.commands.getCommands()).includes(REOPEN_IN_WSL))
    return vscode.commands.executeCommand(REOPEN_IN_WSL);
  await vscode.commands.executeCommand('workbench.extensions.search', 'WSL');
  void vscode.window.showInformationMessage(
    vscode.l10n.t('Install the extension WSL, and then run "WSL: Reopen Folder in WSL".'),
  );
}

function readyMessage(): string {
  return vscode.l10n.t('The sandbox works. Commands that need no network run in it without asking.');
}
