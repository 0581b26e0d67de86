import path from 'node:path';
import { ChangeSet } from '../draft/changes/change-set.js';
import { Ledger } from '../draft/changes/ledger.js';
import type { StoredForms } from '../draft/changes/stored-forms.js';
import type { Confinement } from '../draft/commands/confinement.js';
import { DraftCommands } from '../draft/commands/draft-commands.js';
import { DraftFiles } from '../draft/files/draft-files.js';
import { WindowFolders } from '../draft/files/window-folders.js';
import type { Workspace } from '../draft/files/workspace.js';
import type { Events } from '../protocol/events/events.js';
import type { Home } from '../store/home.js';
import { shielded } from './recorder.js';
import type { SessionConfig } from './types.js';

export interface Drafting {
  ledger: Ledger;
  changeSet: ChangeSet;
  commands: DraftCommands;
  files: DraftFiles;
}

/** A change set over a workspace, with the files and commands that see it. */
export function wireDraft(
  config: SessionConfig,
  parts: { home: Home; workspace: Workspace; forms: StoredForms; confinement: Confinement; events: Events },
  keepsChanges = (): boolean => true,
): Drafting {
  const { home, workspace, forms, confinement, events } = parts;
  const root = home.workspace;
  const ledger = new Ledger({ root, workspace, forms, events, onStage: shielded('stageChange', config.stageChange) });
  const changes = new ChangeSet(ledger, workspace);
  const budgetBytes = (): number | undefined => config.replicaBudgetBytes;
  const alias = path.resolve(config.cwd);
  const folders = new WindowFolders(root, config.windowFolders);
  const commands = new DraftCommands({
    folders,
    alias,
    budgetBytes,
    workspace: root,
    pool: home.replicas,
    confinement,
    changes,
    keepsChanges,
    events,
  });
  const files = new DraftFiles({ root, alias, workspace, changes, commands, folders });
  return { ledger, changeSet: changes, commands, files };
}
