import * as vscode from 'vscode';
import { messageOf } from '../../base/errors.js';
import { getOrCreate } from '../../base/maps.js';
import { createSpareReplica, type SpareReplica } from '../../session/spare-replica.js';
import { Disposables } from '../disposables.js';
import type { InputBox } from '../input/input-box.js';
import { log } from '../log.js';
import { findBlocker } from '../page/blockers.js';
import type { Chats } from './chats.js';
import { runSettings } from './run-settings.js';

/** One warm-up serves the typing of one task. */
const INTERVAL_MS = 30_000;

/** These begin with a check, and not with the model's commands. */
const CHECKS_FIRST = /^\/(goal|watch|verify)\b/;

/** Has the workspace copied for commands while the user types a task. */
export class WarmUp extends Disposables {
  /** For a new chat, which has no session yet. By folder. */
  private readonly spares = new Map<string, SpareReplica>();
  private last = { key: '', at: 0 };

  constructor(
    private readonly chats: Chats,
    input: InputBox,
  ) {
    super();
    this.own(input.onDidEdit(() => this.start(input.text)));
  }

  /** Called when the window closes. The next window can use a copy only if it has been released. */
  async close(): Promise<void> {
    await Promise.allSettled([...this.spares.values()].map((spare) => spare.dispose()));
  }

  private start(text: string): void {
    const { current, preview } = this.chats;
    const forCheck = CHECKS_FIRST.test(text);
    const key = `${current?.session.runId} ${forCheck}`;
    const isRecent = this.last.key === key && Date.now() - this.last.at < INTERVAL_MS;
    // A slash command alone, such as /help, may need no copy.
    const isTask = /^(\/\S+\s+\S|\s*[^\s/])/.test(text);
    if (!isTask || isRecent || preview || current?.isRunning || findBlocker()) return;
    this.last = { key, at: Date.now() };
    try {
      void (current?.session ?? this.spare())?.warmUp({ forCheck });
    } catch (error) {
      // Sending the task reports the same error to the user.
      log.warn(messageOf(error));
    }
  }

  private spare(): SpareReplica | undefined {
    const { home, router } = this.chats;
    const folder = likelyFolder();
    const create = (uri: vscode.Uri): SpareReplica =>
      createSpareReplica({ cwd: uri.fsPath, home, router, ...runSettings(uri) });
    return folder && getOrCreate(this.spares, folder.toString(), () => create(folder));
  }
}

function likelyFolder(): vscode.Uri | undefined {
  const [first, second] = vscode.workspace.workspaceFolders ?? [];
  const file = vscode.window.activeTextEditor?.document.uri;
  return second ? file && vscode.workspace.getWorkspaceFolder(file)?.uri : first?.uri;
}
