import * as vscode from 'vscode';
import { Disposables } from '../disposables.js';

const KEY = 'tryAfterEveryRun';

/** Whether each run ends with Try It. It is no setting, since a cloned repository's settings could turn that on. */
export class TrySwitch extends Disposables {
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;

  constructor(private readonly state: vscode.Memento) {
    super();
  }

  get isOn(): boolean {
    return this.state.get(KEY, false);
  }

  async toggle(): Promise<void> {
    await this.state.update(KEY, !this.isOn);
    this.changed.fire();
  }
}
