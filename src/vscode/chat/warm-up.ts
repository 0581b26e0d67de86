import * as vscode from 'vscode';
import { messageOf } from '../../base/errors.js';
import { getOrCreate } from '../../base/maps.js';
import type { AgentConfig } from '../../runtime/config.js';
import { createSpareReplica, type SpareReplica } from '../../session/spare-replica.js';
import { Disposables } from '../disposables.js';
import type { InputBox } from '../input/input-box.js';
import { log } from '../log.js';
import { findBlocker } from '../page/blockers.js';
import type { Chats } from './chats.js';
import { runSettings } from './run-settings.js';

/** A warm-up is repeated this often while one task is typed. */
const INTERVAL_MS = 30_000;

/** These begin with a check, and not with the model's commands. */
const CHECKS_FIRST = /^\/(goal|watch|verify)\b/;

/** Has the workspace copied for commands while the user types a task. */
export class WarmUp extends Disposables {
  /** For a new chat, which has no session yet. By folder. */
  private readonly spares = new Map<string, { config: AgentConfig; replica: SpareReplica }>();
  private last = { key: '', at: 0 };

  constructor(
    private readonly chats: Chats,
    input: InputBox,
  ) {
    super();
    this.own(input.onDidEdit(() => this.start(input.text)));
    this.own(chats.onDidChange(() => chats.current?.isRunning && (this.last.at = 0)));
  }

  /** Gives up the copies that no chat has taken, so that another window can use them, or a clean-up delete them. */
  async release(): Promise<void> {
    const spares = [...this.spares.values()];
    this.spares.clear();
    await Promise.allSettled(spares.map(({ replica }) => replica.dispose()));
  }

  private start(text: string): void {
    if (text === '') this.last.at = 0;
    const { current, readOnly } = this.chats;
    const forCheck = CHECKS_FIRST.test(text);
    const key = `${current?.session.runId} ${forCheck}`;
    const isRecent = this.last.key === key && Date.now() - this.last.at < INTERVAL_MS;
    // A slash command alone, such as /help, may need no copy.
    const isTask = /^(\/\S+\s+\S|\s*[^\s/])/.test(text);
    if (!isTask || isRecent || readOnly || current?.isRunning || findBlocker()) return;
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
    if (!folder) return undefined;
    const { config, replica } = getOrCreate(this.spares, folder.toString(), () => {
      const made = { cwd: folder.fsPath, home, router };
      return { config: made, replica: createSpareReplica(made) };
    });
    Object.assign(config, runSettings(folder));
    return replica;
  }
}

function likelyFolder(): vscode.Uri | undefined {
  const [first, second] = vscode.workspace.workspaceFolders ?? [];
  const file = vscode.window.activeTextEditor?.document.uri;
  return second ? file && vscode.workspace.getWorkspaceFolder(file)?.uri : first?.uri;
}
