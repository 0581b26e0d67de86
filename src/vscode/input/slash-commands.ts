import * as vscode from 'vscode';
import type { EditorContext } from '../../loop/prompt/context.js';
import { ProjectFiles } from '../../loop/prompt/project-files.js';
import { promptFilesOf, type PromptFile } from '../../loop/prompt/prompt-files.js';
import { editorVariables, expandPrompt } from '../../loop/prompt/prompt-variables.js';
import type { Attachment } from '../../protocol/events/attachments.js';
import type { Completion } from '../../protocol/page/messages.js';
import { forkChat, onChatInFront } from '../chat/chat-commands.js';
import type { Chats } from '../chat/chats.js';
import { editorState } from '../chat/editor-context.js';
import { splitModeCommand } from '../chat/mode-choice.js';
import { EditorWorkspace } from '../editor/editor-workspace.js';
import type { InputBox } from './input-box.js';

interface BuiltIn {
  name: string;
  description: string;
  /** What a command does that is no message. Absent if `Sender` handles the slash command. */
  run?: (words: string) => unknown;
  /** Without this flag, a command that is followed by words is an ordinary message. */
  takesWords?: true;
  /** A prompt file or an external agent's command of this name takes its place. */
  isDefault?: true;
}

const QUOTES_SELECTION = /\$\{(?:selection|selectedText)\}/;
const NAMED = /^\/(\S+)\s*([^]*)$/;

/** What `/` completes: Tiller's own commands, the user's prompt files, and an external agent's commands. */
export class SlashCommands {
  private readonly builtIns: BuiltIn[];

  constructor(
    private readonly chats: Chats,
    private readonly input: InputBox,
    private readonly storage: vscode.Uri,
  ) {
    this.builtIns = builtInsFor(chats, input);
  }

  async matching(query: string): Promise<Completion[]> {
    const files = await this.promptFiles();
    const ofAgent = this.agentCommands().filter(({ name }) => !files.some((file) => file.name === name));
    const builtIns = this.builtIns.filter(({ name }) => ![...files, ...ofAgent].some((other) => other.name === name));
    const all = [
      ...builtIns.map((command) => ({ ...command, icon: 'symbol-event' })),
      ...files.map((file) => ({ ...file, icon: 'note' })),
      ...ofAgent.map((command) => ({ ...command, icon: 'hubot' })),
    ];
    const matchIndex = ({ name }: { name: string }): number => name.toLowerCase().indexOf(query.toLowerCase());
    return all
      .filter((one) => matchIndex(one) >= 0)
      .sort((a, b) => Math.sign(matchIndex(a)) - Math.sign(matchIndex(b)))
      .map(({ name, description, icon }) => ({ label: `/${name}`, detail: description, icon, insert: `/${name}` }));
  }

  /** What a text does in the editor, if it is a command that sends no message. */
  actionOf(text: string): (() => unknown) | undefined {
    const { builtIn, words = '' } = this.parse(text) ?? {};
    const run = builtIn?.run;
    return run && (() => run(words));
  }

  /** The built-in command that a text starts with, and the words after it. */
  async builtInOf(text: string): Promise<{ name: string; words: string } | undefined> {
    const { builtIn, words = '' } = this.parse(splitModeCommand(text).text) ?? {};
    const isReplaced =
      builtIn?.isDefault &&
      [...(await this.promptFiles()), ...this.agentCommands()].some(({ name }) => name === builtIn.name);
    return builtIn && !isReplaced ? { name: builtIn.name, words } : undefined;
  }

  /** Any other text, such as a path, stays as it is. A prompt that quotes the selection does not get it twice. */
  async expand(text: string, attachments: Attachment[]): Promise<{ text: string; attachments: Attachment[] }> {
    const [, name, words = ''] = NAMED.exec(text) ?? [];
    const file = name === undefined ? undefined : (await this.promptFiles()).find((prompt) => prompt.name === name);
    if (!file) return { text, attachments };
    const { workspace } = this;
    const project = await this.project();
    const variables = workspace && project && editorVariables(this.editorFor(workspace, attachments), project);
    const quoted = QUOTES_SELECTION.test(file.body) ? variables?.get('selection') : undefined;
    return {
      text: expandPrompt(file.body, words, variables),
      attachments: attachments.filter((one) => one.kind !== 'lines' || one.text !== quoted),
    };
  }

  /** A selection whose chip the user has removed is left out, unless they have attached it again. */
  private editorFor(workspace: EditorWorkspace, attachments: Attachment[]): EditorContext {
    const { implied, chat } = this.input;
    const editor = editorState(workspace);
    const isAttached = attachments.some((one) => one.kind === 'lines' && one.text === editor.selection?.text);
    return implied.isSelectionRemoved(chat) && !isAttached ? { ...editor, selection: undefined } : editor;
  }

  private parse(text: string): { builtIn: BuiltIn; words: string } | undefined {
    const [, name, words = ''] = NAMED.exec(text.trim()) ?? [];
    const builtIn = name === undefined ? undefined : this.builtIns.find((one) => one.name === name);
    return builtIn && (!builtIn.run || builtIn.takesWords || !words) ? { builtIn, words } : undefined;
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
    return files.filter(({ name }) => !this.isReserved(name));
  }

  private agentCommands(): { name: string; description: string }[] {
    const { agentOffers, current } = this.chats;
    return agentOffers.of(current?.state)?.commands.filter(({ name }) => !this.isReserved(name)) ?? [];
  }

  private isReserved(name: string): boolean {
    return this.builtIns.some((builtIn) => builtIn.name === name && !builtIn.isDefault);
  }
}

function builtInsFor(chats: Chats, input: InputBox): BuiltIn[] {
  const command = (id: string) => (words: string) => vscode.commands.executeCommand(id, words || undefined);
  // These leave the focus alone and take the box's text along, so the user can type on at once.
  const newChat = (): Promise<void> => input.carryingText(() => chats.switchTo());
  const fork = (): Promise<void> => input.carryingText(() => onChatInFront(chats, forkChat));
  return [
    { name: 'goal', description: vscode.l10n.t('Work until a command passes') },
    { name: 'explore', description: vscode.l10n.t('Find what is worth doing') },
    { name: 'plan', description: vscode.l10n.t('Explore, then draft a plan') },
    { name: 'compare', description: vscode.l10n.t('Give a task to several attempts') },
    { name: 'watch', description: vscode.l10n.t('Offer a fix when a save breaks a command') },
    { name: 'review', description: vscode.l10n.t('Review the draft, or what is not committed'), isDefault: true },
    { name: 'init', description: vscode.l10n.t('Draft an AGENTS.md for this project'), isDefault: true },
    { name: 'compact', description: vscode.l10n.t('Summarise the chat so far, to free context'), isDefault: true },
    { name: 'quick', description: vscode.l10n.t('Work without a plan or a check') },
    { name: 'normal', description: vscode.l10n.t('Verify the work, and plan a large task first') },
    { name: 'auto', description: vscode.l10n.t('Infer the mode from each task') },
    { name: 'new', description: vscode.l10n.t('Start a new chat'), run: newChat },
    { name: 'clear', description: vscode.l10n.t('Start a new chat'), run: newChat },
    {
      name: 'history',
      description: vscode.l10n.t('Search earlier chats'),
      run: command('tiller.showHistory'),
      takesWords: true,
    },
    { name: 'model', description: vscode.l10n.t('Pick the model'), run: command('tiller.pickModel') },
    {
      name: 'effort',
      description: vscode.l10n.t('Pick how much the model reasons'),
      run: command('tiller.pickEffort'),
    },
    {
      name: 'verify',
      description: vscode.l10n.t('Run a check on the pending changes'),
      run: command('tiller.verifyChanges'),
    },
    {
      name: 'insights',
      description: vscode.l10n.t('See models, comparisons and lessons'),
      run: command('tiller.showInsights'),
    },
    { name: 'fork', description: vscode.l10n.t('Go on in a copy of this chat'), run: fork },
    {
      name: 'rename',
      description: vscode.l10n.t('Rename this chat'),
      run: command('tiller.renameChat'),
      takesWords: true,
    },
    { name: 'export', description: vscode.l10n.t('Export this chat as Markdown'), run: command('tiller.exportChat') },
    { name: 'help', description: vscode.l10n.t('List the commands, mentions and keys'), run: () => input.showHelp() },
  ];
}
