import type * as vscode from 'vscode';
import type { Chats } from '../chat/chats.js';
import type { Command } from '../commands.js';
import type { ReviewComments, ShownComment } from './comments/review-comments.js';
import { commitAccepted } from './commit.js';
import type { LensClick } from './hunk-lenses.js';
import type { ReviewActions } from './review-actions.js';
import type { Review } from './review.js';
import type { ChangesTree } from './tree/changes-tree.js';
import type { ChangeRow } from './tree/rows.js';
import { decideAll, exportPatch } from './whole-draft.js';

interface Dependencies {
  chats: Chats;
  review: Review;
  actions: ReviewActions;
  tree: ChangesTree;
  comments: ReviewComments;
}

/** The commands of the review, by their ids without `tiller.`. */
export function reviewCommandsOf({ chats, review, actions, tree, comments }: Dependencies): Record<string, Command> {
  return {
    reviewChanges: () => actions.repeats.inTurn(() => review.openFirst()),
    reviewAllFiles: () => actions.repeats.inTurn(() => review.openAll()),
    acceptAll: () => decideAll(chats, 'draft', 'accept'),
    rejectAll: () => decideAll(chats, 'draft', 'reject'),
    tryIt: () => decideAll(chats, 'draft', 'try'),
    keepAll: () => decideAll(chats, 'trial', 'accept'),
    takeBackAll: () => decideAll(chats, 'trial', 'reject'),
    toggleTryAfterEveryRun: () => chats.trySwitch.toggle(),
    undo: () => actions.undo(),
    exportPatch: (target?: vscode.Uri) => exportPatch(chats, target),
    commitAccepted: () => commitAccepted(chats),

    showChange: (row?: ChangeRow) => tree.show(row),
    showAlike: (id: string) => tree.showAlike(id),
    openChange: () => tree.enter(),
    acceptChange: (row?: ChangeRow) => tree.decide('accept', row),
    rejectChange: (row?: ChangeRow) => tree.decide('reject', row),
    keepChange: (row?: ChangeRow) => tree.decide('accept', row),
    takeBackChange: (row?: ChangeRow) => tree.decide('reject', row),

    showHunk: (id: string) => review.openHunk(id),
    nextHunk: (uri?: vscode.Uri) => actions.repeats.inTurn(() => review.step(1, uri)),
    previousHunk: (uri?: vscode.Uri) => actions.repeats.inTurn(() => review.step(-1, uri)),
    openNotebookDiff: (uri?: vscode.Uri) => review.openNotebook(uri),
    decideHunk: (click: LensClick) => actions.decideClicked(click),
    acceptHunk: (uri?: vscode.Uri) => actions.decideAtCursor('accept', 'hunk', uri),
    rejectHunk: (uri?: vscode.Uri) => actions.decideAtCursor('reject', 'hunk', uri),
    keepHunk: (uri?: vscode.Uri) => actions.decideAtCursor('accept', 'hunk', uri),
    takeBackHunk: (uri?: vscode.Uri) => actions.decideAtCursor('reject', 'hunk', uri),
    acceptAlike: (uri?: vscode.Uri) => actions.decideAtCursor('accept', 'alike', uri),
    rejectAlike: (uri?: vscode.Uri) => actions.decideAtCursor('reject', 'alike', uri),
    acceptFile: (uri?: vscode.Uri) => actions.decideAtCursor('accept', 'file', uri),
    rejectFile: (uri?: vscode.Uri) => actions.decideAtCursor('reject', 'file', uri),
    rejectWithComment: (uri?: vscode.Uri) => actions.rejectWithComment(uri),

    commentOnHunk: (uri?: vscode.Uri, id?: unknown) =>
      actions.repeats.inTurn(() => comments.begin(uri, typeof id === 'string' ? id : undefined)),
    addComment: (reply: vscode.CommentReply) => comments.add(reply),
    addCommentAndSend: (reply: vscode.CommentReply) => comments.send(reply),
    sendComments: () => comments.send(),
    editComment: (comment: ShownComment) => comments.edit(comment),
    saveComment: (comment: ShownComment) => comments.save(comment),
    deleteComment: (comment: ShownComment) => comments.delete(comment),
  };
}
