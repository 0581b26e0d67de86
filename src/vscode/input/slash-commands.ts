import * as vscode from 'vscode';
import { ProjectFiles } from '../../loop/prompt/project-files.js';
import { promptFilesOf, type PromptFile } from '../../loop/prompt/prompt-files.js';
import { editorVariables, expandPrompt } from '../../loop/prompt/prompt-variables.js';
import type { Completion } from '../../protocol/page/messages.js';
import type { Chats } from '../chat/chats.js';
import { editorState } from '../chat/editor-context.js';
import { EditorWorkspace } from '../editor/editor-workspace.js';

interface BuiltIn {
  name: string;
  description: string;
  /** The editor's command. Absent if `Sender` handles the slash command. */
  command?: string;
  /** Without this flag, a command that is followed by words is an ordinary message. */
  takesWords?: true;
}

const NAMED = /^\/(\S+)\s*([^]*)$/;

/** What `/` completes: Tiller's own commands, and the user's prompt files. */
export class SlashCommands {
  constructor(
    private readonly chats: Chats,
    private readonly storage: vscode.Uri,
  ) {}

  async matching(query: string): Promise<Completion[]> {
    const all = [
      ...builtIns().map((command) => ({ ...command, icon: 'symbol-event' })),
      ...(await this.promptFiles()).map((file) => ({ ...file, icon: 'note' })),
    ];
    const matchIndex = ({ name }: { name: string }): number => name.toLowerCase().indexOf(query.toLowerCase());
    return all
      .filter((one) => matchIndex(one) >= 0)
      .sort((a, b) => Math.sign(matchIndex(a)) - Math.sign(matchIndex(b)))
      .map(({ name, description, icon }) => ({ label: `/${name}`, detail: description, icon, insert: `/${name}` }));
  }

  /** The editor's command that a message stands for, and the words after it. */
  commandIn(text: string): { command: string; words: string } | undefined {
    const [, name, words = ''] = NAMED.exec(text) ?? [];
    const { command, takesWords } = builtIns().find((builtIn) => builtIn.name === name) ?? {};
    return command !== undefined && (takesWords || !words) ? { command, words } : undefined;
  }

  /** Any other text, such as a path, stays as it is. */
  async expand(text: string): Promise<string> {
    const [, name, words = ''] = NAMED.exec(text) ?? [];
    const file = name === undefined ? undefined : (await this.promptFiles()).find((prompt) => prompt.name === name);
    if (!file) return text;
    const { workspace } = this;
    const project = await this.project();
    return expandPrompt(file.body, words, workspace && project && editorVariables(editorState(workspace), project));
  }

  private get workspace(): EditorWorkspace | undefined {
    const first = vscode.workspace.workspaceFolders?.[0]?.uri;
    return this.chats.current?.workspace ?? (first && new EditorWorkspace(first));
  }

  private async project(): Promise<ProjectFiles | undefined> {
    const { workspace } = this;
    return workspace && vscode.workspace.isTrusted ? ProjectFiles.open(workspace.root, workspace) : undefined;
  }

  private async promptFiles(): Promise<PromptFile[]> {
    const project = await this.project();
    // The editor keeps the user's prompt files beside their settings.
    const files = await promptFilesOf(vscode.Uri.joinPath(this.storage, '../../prompts').fsPath, project);
    return files.filter(({ name }) => !builtIns().some((builtIn) => builtIn.name === name));
  }
}

function builtIns(): BuiltIn[] {
  return [
    { name: 'goal', description: vscode.l10n.t('Work until a command passes') },
    { name: 'explore', description: vscode.l10n.t('Find what is worth doing') },
    { name: 'plan', description: vscode.l10n.t('Explore, then draft a plan') },
    { name: 'compare', description: vscode.l10n.t('Give a task to several attempts') },
    { name: 'watch', description: vscode.l10n.t('Offer a fix when a save breaks a command') },
    { name: 'quick', description: vscode.l10n.t('Work without a plan or gates') },
    { name: 'normal', description: vscode.l10n.t('Plan first, and verify the work') },
    { name: 'auto', description: vscode.l10n.t('Infer the mode from each task') },
    { name: 'new', description: vscode.l10n.t('Start a new chat'), command: 'tiller.newChat' },
    { name: 'clear', description: vscode.l10n.t('Start a new chat'), command: 'tiller.newChat' },
    {
      name: 'history',
      description: vscode.l10n.t('Search earlier chats'),
      command: 'tiller.showHistory',
      takesWords: true,
    },
    { name: 'model', description: vscode.l10n.t('Pick the model'), command: 'tiller.pickModel' },
    { name: 'effort', description: vscode.l10n.t('Pick how much the model reasons'), command: 'tiller.pickEffort' },
    {
      name: 'verify',
      description: vscode.l10n.t('Run a check on the pending changes'),
      command: 'tiller.verifyChanges',
    },
    {
      name: 'insights',
      description: vscode.l10n.t('See models, comparisons and lessons'),
      command: 'tiller.showInsights',
    },
    { name: 'fork', description: vscode.l10n.t('Go on in a copy of this chat'), command: 'tiller.forkChat' },
    { name: 'rename', description: vscode.l10n.t('Rename this chat'), command: 'tiller.renameChat', takesWords: true },
    { name: 'export', description: vscode.l10n.t('Export this chat as Markdown'), command: 'tiller.exportChat' },
  ];
}
