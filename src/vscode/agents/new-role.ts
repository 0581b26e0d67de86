import * as vscode from 'vscode';
import { ROLE_FOLDER } from '../../agents/roles.js';
import { openOrCreate } from '../editor/open-or-create.js';

/** Starts a role's file, for this project or for all of the user's. */
export async function newRole(project: vscode.Uri | undefined, home: string): Promise<void> {
  const box = { title: vscode.l10n.t('New Role'), ignoreFocusOut: true };
  const name = await vscode.window.showInputBox({
    ...box,
    placeHolder: vscode.l10n.t('A name, such as security-reviewer'),
    validateInput: (typed) =>
      /^[\p{L}\d][\p{L}\d_-]*$/u.test(typed) ? undefined : vscode.l10n.t('Use letters, digits and hyphens.'),
  });
  if (!name) return;
  const inProject = project && {
    label: vscode.l10n.t('For this project'),
    description: ROLE_FOLDER,
    folder: vscode.Uri.joinPath(project, ROLE_FOLDER),
  };
  const inHome = {
    label: vscode.l10n.t('For all my projects'),
    folder: vscode.Uri.joinPath(vscode.Uri.file(home), 'agents'),
  };
  const place = await vscode.window.showQuickPick(inProject ? [inProject, inHome] : [inHome], box);
  const lines = [
    '---',
    `description: ${vscode.l10n.t('When Tiller should hand work to this role')}`,
    'tools: [read, search, list]',
    '---',
    '',
    vscode.l10n.t('Say here how it should work, and what it should report.'),
  ];
  if (place) await openOrCreate(vscode.Uri.joinPath(place.folder, `${name}.md`), `${lines.join('\n')}\n`);
}
