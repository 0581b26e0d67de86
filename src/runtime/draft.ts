import path from 'node:path';
import { shielded } from '../base/callbacks.js';
import { ChangeSet } from '../draft/changes/change-set.js';
import { Ledger } from '../draft/changes/ledger.js';
import { DraftCommands } from '../draft/commands/draft-commands.js';
import { DraftFiles } from '../draft/files/draft-files.js';
import { WindowFolders } from '../draft/files/window-folders.js';
import type { Workspace } from '../draft/files/workspace.js';
import type { Events } from '../protocol/events/events.js';
import type { AgentConfig } from './config.js';
import type { Services } from './services.js';

/** A change set, with the files and commands that see it. */
export interface Draft {
  ledger: Ledger;
  changeSet: ChangeSet;
  commands: DraftCommands;
  files: DraftFiles;
}

interface DraftOptions {
  /** What the draft lies over. Default: the user's files. */
  workspace?: Workspace;
  /** Whether what commands change now is kept. Default: always. */
  keepsChanges?: () => boolean;
}

export function createDraft(services: Services, config: AgentConfig, events: Events, options: DraftOptions): Draft {
  const { home, forms, confinement } = services;
  const { workspace = services.workspace, keepsChanges = () => true } = options;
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
    pool: () => home.replicas,
    store: home.top,
    confinement,
    changes,
    keepsChanges,
    events,
  });
  const files = new DraftFiles({ root, alias, workspace, changes, commands, folders });
  return { ledger, changeSet: changes, commands, files };
}
