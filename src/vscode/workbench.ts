import * as vscode from 'vscode';
import * as l10n from '@vscode/l10n';
import { leaveProxiesToHost } from '../net/proxy.js';
import { agentCommandsOf } from './agents/agent-commands.js';
import { AgentHandler } from './agents/agent-handler.js';
import { WorkDiffs } from './agents/work-diffs.js';
import { ChatStorage } from './chat/chat-storage.js';
import { Chats } from './chat/chats.js';
import { WarmUp } from './chat/warm-up.js';
import { commandsOf, type Command } from './commands.js';
import { Disposables } from './disposables.js';
import type { FixWithTiller } from './editor/fix-with-tiller.js';
import { rememberActiveEditor } from './editor/front-editor.js';
import { AttachmentView } from './input/attachment-view.js';
import { ChipFinder } from './input/chip-finder.js';
import { FileIndex } from './input/file-index.js';
import { InputBox } from './input/input-box.js';
import { Mentions } from './input/mentions.js';
import { QueuedEdits } from './input/queued-edits.js';
import { Sender } from './input/sender.js';
import { SlashCommands } from './input/slash-commands.js';
import { TypedMentions } from './input/typed-mentions.js';
import { FocusTracker } from './learning/focus.js';
import { InsightsPanel } from './learning/insights-panel.js';
import { log } from './log.js';
import { ApiKeys } from './model/api-keys.js';
import { ModelPicker } from './model/model-picker.js';
import { Providers } from './model/providers.js';
import { Notifier } from './notifier.js';
import { ChatView } from './page/chat-view.js';
import { Lookup } from './page/lookup.js';
import { PageHandler } from './page/page-handler.js';
import { Previews } from './preview/previews.js';
import { reportError } from './report-error.js';
import { ReviewComments } from './review/comments/review-comments.js';
import { DraftDiagnostics } from './review/marks/draft-diagnostics.js';
import { FileBadges } from './review/marks/file-badges.js';
import { HunkMarks } from './review/marks/hunk-marks.js';
import { ReviewActions } from './review/review-actions.js';
import { reviewCommandsOf } from './review/review-commands.js';
import type { ReviewFileSystem, ReviewSource } from './review/documents/review-file-system.js';
import { ReviewStatus } from './review/review-status.js';
import { Review } from './review/review.js';
import { ChangesTree } from './review/tree/changes-tree.js';
import { TextView } from './text-view.js';

/** Tiller in one window: the only place where the editor's parts meet. */
export class Workbench extends Disposables {
  readonly view: ChatView;
  readonly documents: ReviewSource;
  private readonly chats: Chats;
  private readonly warmUp: WarmUp;
  private readonly commands: Record<string, Command>;

  constructor(context: vscode.ExtensionContext, { fixes, files }: { fixes: FixWithTiller; files: ReviewFileSystem }) {
    super();
    // The lower layers do not import `vscode`, so they get the translations from here.
    l10n.config({ contents: vscode.l10n.bundle ?? {} });
    context.subscriptions.push(log, this);
    this.own(rememberActiveEditor());
    const keys = new ApiKeys(context.secrets);
    const memory = new ChatStorage(context);
    const input = this.own(new InputBox(memory, vscode.Uri.joinPath(context.globalStorageUri, 'attachments').fsPath));
    leaveProxiesToHost();
    const chats = this.own(new Chats(context, { router: this.own(new Providers(keys)).router, input, memory }));
    this.warmUp = this.own(new WarmUp(chats, input));
    const review = this.own(new Review(chats, files));
    const actions = new ReviewActions(chats, input, review);
    const comments = this.own(new ReviewComments(chats, input, review, context.workspaceState));
    const models = new ModelPicker(keys, context.globalState);
    const index = this.own(new FileIndex());
    const slash = new SlashCommands(chats, input, context.globalStorageUri);
    const mentions = new Mentions(chats, index, input.chips);
    const finder = this.own(new ChipFinder(chats, input, new TypedMentions(index), slash));
    const sender = new Sender(chats, input, slash, finder);
    const edits = this.own(new QueuedEdits(input, finder, slash));
    const lookup = new Lookup({ chats, index, mentions, slash, finder });
    const attachments = this.own(new AttachmentView());
    const agents = new AgentHandler(this.own(new WorkDiffs()), input);
    const handler = new PageHandler({
      chats,
      input,
      review,
      sender,
      edits,
      lookup,
      mentions,
      attachments,
      models,
      agents,
    });
    const view = this.own(new ChatView(chats, input, handler, lookup, context.extensionUri));
    const tree = this.own(new ChangesTree(chats, review, actions.repeats));
    const prompt = this.own(new TextView('tiller-prompt', "Tiller's prompt.txt"));
    const report = this.own(new TextView('tiller-setup', "Tiller's setup.txt"));
    const assets = vscode.Uri.joinPath(context.extensionUri, 'dist', 'webview');
    const insights = this.own(new InsightsPanel(chats, assets));
    const previews = this.own(new Previews({ chats, review, view, assets, memory: context.workspaceState }));
    this.own(new DraftDiagnostics(chats));
    this.own(new FocusTracker(chats, review.documents));
    this.own(new FileBadges(chats));
    this.own(new HunkMarks(chats, vscode.Uri.joinPath(context.extensionUri, 'media')));
    this.own(new ReviewStatus(chats, review));
    this.own(new Notifier(chats, view));

    this.commands = {
      ...commandsOf({ chats, input, view, review, keys, models, prompt, report, fixes, warmUp: this.warmUp }),
      ...reviewCommandsOf({ chats, review, actions, tree, comments }),
      ...agentCommandsOf({ chats, view, insights }),
      preview: () => previews.open(),
      previewWithCommand: () => previews.open({ asks: true }),
    };
    this.chats = chats;
    this.view = view;
    this.documents = review.documents;
  }

  async run(id: string, args: unknown[]): Promise<void> {
    try {
      await this.commands[id.replace('tiller.', '')]?.(...(args as never[]));
    } catch (error) {
      reportError(error);
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.chats.closeAll(), this.warmUp.release()]);
  }
}
