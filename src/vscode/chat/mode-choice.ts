import * as vscode from 'vscode';
import type { Mode } from '../../protocol/events/events.js';
import type { ModePick } from '../../protocol/page/status.js';
import { Disposables } from '../disposables.js';
import type { ChatStorage } from './chat-storage.js';

const MODE_COMMAND = /^\s*\/(quick|normal|auto)(?:\s+|$)/;

/** "/quick fix it" as its two parts. */
export function splitModeCommand(typed: string): { pick: ModePick | undefined; text: string } {
  return { pick: MODE_COMMAND.exec(typed)?.[1] as ModePick | undefined, text: typed.replace(MODE_COMMAND, '') };
}

/** The mode that the user has picked for this chat, else the setting's. */
export class ModeChoice extends Disposables {
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;

  constructor(private readonly memory: ChatStorage) {
    super();
  }

  get picked(): ModePick {
    return this.memory.get('mode', vscode.workspace.getConfiguration('tiller').get<ModePick>('mode', 'auto'));
  }

  /** Undefined if the mode is left to be inferred. */
  get chosen(): Mode | undefined {
    const { picked } = this;
    return picked === 'auto' ? undefined : picked;
  }

  pick(pick: ModePick): void {
    this.memory.set('mode', pick);
    this.changed.fire();
  }
}
