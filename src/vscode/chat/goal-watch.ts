import { statBelow } from '../../draft/disk.js';
import { IgnoreRules } from '../../draft/ignore-rules.js';
import { repositoryAt } from '../../draft/repository.js';
import { isUnfinishedWrite } from '../../draft/safe-write.js';
import { sha256 } from '../../store/hash.js';
import type { EditorWorkspace } from '../editor-workspace.js';
import type { GoalProgress } from './goal-progress.js';

/** The draft includes the user's own files, so their edits outdate a goal's pass too. */
export class GoalWatch {
  constructor(
    private readonly goal: GoalProgress,
    private readonly workspace: EditorWorkspace,
  ) {}

  /** Takes a path that may have changed, and returns whether it outdated the pass. */
  async notice(path: string): Promise<boolean> {
    const { goal, workspace } = this;
    if (!goal.vouchesForDraft || isUnfinishedWrite(path)) return false;
    const stats = statBelow(workspace.root, path);
    if (new IgnoreRules(workspace.root, await repositoryAt(workspace.root)).ignores(path, stats?.isDirectory() ?? true))
      return false;

    const isUnsaved = workspace.unsavedPaths().includes(path);
    // The watcher reports late, and reports folders that an accept makes or removes.
    if (stats && !isUnsaved && (stats.isDirectory() || stats.ctimeMs < goal.checkedAt)) return false;
    const version = await workspace.read(path).catch(() => undefined);
    return goal.noticeUserEdit(path, version && sha256(version.bytes));
  }
}
