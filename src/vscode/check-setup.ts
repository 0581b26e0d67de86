import * as vscode from 'vscode';
import { checkSetup as runDoctor, reportText, type SetupReport } from '../session/doctor/doctor.js';
import { pickFolder, type Chats } from './chat/chats.js';
import { runSettings } from './chat/run-settings.js';
import { chosenAgent } from './external/agent-settings.js';
import { perform } from './page/actions.js';
import { ensureNotBlocked, findBlocker } from './page/blockers.js';
import type { TextView } from './text-view.js';

/** Tries all that a task needs, shows the report, and offers the remedies that take one click. */
export async function checkSetup({ chats, report: view }: { chats: Chats; report: TextView }): Promise<void> {
  // A missing model is for the report to tell.
  if (findBlocker()?.remedy.action !== 'set-up-model' && !ensureNotBlocked()) return;
  const folder = chats.current?.workspace.folder ?? (await pickFolder());
  const report = folder && (await reportFor(folder, chats));
  if (!report) return;
  const text = reportText(report);
  await view.show(text);

  const labels = { 'set-up-model': vscode.l10n.t('Set Up Model'), 'set-up-sandbox': vscode.l10n.t('Set Up Sandbox') };
  const copy = { title: vscode.l10n.t('Copy Report'), action: undefined };
  const buttons = [
    ...report.diagnoses.flatMap(({ action }) => (action ? { title: labels[action], action } : [])),
    copy,
  ];
  const wanting = report.diagnoses.flatMap(({ part, status }) => (status === 'ok' ? [] : part));
  const choice =
    wanting.length === 0
      ? vscode.window.showInformationMessage(vscode.l10n.t('Everything works.'), ...buttons)
      : vscode.window.showWarningMessage(
          vscode.l10n.t('The report has a remedy for: {0}', wanting.join(', ')),
          ...buttons,
        );
  void choice.then((chosen) =>
    chosen?.action ? perform(chosen.action) : chosen && vscode.env.clipboard.writeText(text),
  );
}

/** Undefined if the user cancels. */
function reportFor(folder: vscode.Uri, { home, router }: Chats): Thenable<SetupReport | undefined> {
  const { version } = vscode.extensions.getExtension('tiller.tiller')?.packageJSON as { version: string };
  const { appName, remoteName } = vscode.env;
  const host = `Tiller ${version}, ${appName} ${vscode.version}${remoteName && /^[a-z-]+$/.test(remoteName) ? ` (${remoteName})` : ''}`;
  const look = {
    location: vscode.ProgressLocation.Notification,
    title: vscode.l10n.t('Checking the setup'),
    cancellable: true,
  };
  return vscode.window.withProgress(look, (progress, token) => {
    const cancelled = new AbortController();
    token.onCancellationRequested(() => cancelled.abort());
    const { signal } = cancelled;
    const modelSetUp = vscode.l10n.t('Run "Tiller: Set Up Model".');
    const onStart = (message: string): void => progress.report({ message });
    return runDoctor(
      { cwd: folder.fsPath, home, router, agent: chosenAgent(), ...runSettings(folder) },
      { host, modelSetUp, signal, onStart },
    ).catch((error: unknown) => (signal.aborted ? undefined : Promise.reject(error as Error)));
  });
}
