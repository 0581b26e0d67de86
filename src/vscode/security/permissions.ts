// Commands with which the user sees and changes what Tiller may do.
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { Grants, type Grant } from '../../guard/grants.js';
import { administratorsPolicy, WORKSPACE_POLICY } from '../../guard/policy-file.js';
import { Home, usersPolicy } from '../../store/home.js';
import type { Chat } from '../chat/chat.js';
import { pickFolder, type Chats } from '../chat/chats.js';
import { openOrCreate } from '../editor/open-or-create.js';
import { plainText } from '../plain-text.js';

const NEW_POLICY = '{\n  "allow": [],\n  "deny": []\n}\n';

export async function openPolicy({ home }: Chats): Promise<void> {
  const layers = [
    { label: vscode.l10n.t('Yours'), detail: vscode.l10n.t('For every workspace'), description: usersPolicy(home) },
    ...(vscode.workspace.workspaceFolders ?? []).map(({ uri, name }) => ({
      label: plainText(name),
      detail: vscode.l10n.t('For all who work in this folder'),
      description: path.join(uri.fsPath, WORKSPACE_POLICY),
    })),
    ...[administratorsPolicy()].filter(fs.existsSync).map((description) => ({
      label: vscode.l10n.t("The administrator's"),
      detail: vscode.l10n.t('For all who use this machine'),
      description,
    })),
  ];
  const file = (await vscode.window.showQuickPick(layers, { placeHolder: vscode.l10n.t('Which policy?') }))
    ?.description;
  if (file !== undefined) await openOrCreate(vscode.Uri.file(file), NEW_POLICY);
}

export async function forgetPermissions({ home, mcp }: Chats): Promise<void> {
  const folder = await pickFolder();
  if (!folder) return;
  const grants = new Grants(new Home(folder.fsPath, home).grants);
  const items = [
    ...grants.stored().map((grant) => ({ ...describe(grant), forget: () => Promise.resolve(grants.remove([grant])) })),
    ...(await mcp.storedFor(folder)).map((input) => ({
      label: `${input.server}: ${input.id}`,
      description: vscode.l10n.t('stored input'),
      forget: () => mcp.forget(input),
    })),
    ...(await mcp.signIns()).map((signIn) => ({
      label: signIn.url,
      description: vscode.l10n.t('sign-in to an MCP server'),
      forget: () => mcp.forget(signIn),
    })),
  ].map((item) => ({ ...item, label: plainText(item.label) }));
  if (items.length === 0) {
    void vscode.window.showInformationMessage(vscode.l10n.t('Nothing is always allowed in this folder.'));
    return;
  }
  const placeHolder = vscode.l10n.t('What should Tiller ask about again?');
  for (const item of (await vscode.window.showQuickPick(items, { canPickMany: true, placeHolder })) ?? [])
    await item.forget();
}

export async function reviewTrust({ session }: Chat, name: string): Promise<void> {
  if ((await session.dispatch({ type: 'review-trust', name })) === 'trusted-already')
    void vscode.window.showInformationMessage(vscode.l10n.t('{0} is trusted already.', plainText(name)));
}

function describe({ kind, name }: Grant): { label: string; description: string } {
  const descriptions = {
    command: vscode.l10n.t('command'),
    engine: vscode.l10n.t('command that uses a container engine'),
    port: vscode.l10n.t('port of a local service'),
    host: vscode.l10n.t('host to fetch from'),
    network: vscode.l10n.t('host for commands that ask for it'),
    'check-network': vscode.l10n.t('host or port for checks'),
    secrets: vscode.l10n.t('command that gets your real secrets'),
    mcp: vscode.l10n.t('MCP tool'),
    agent: vscode.l10n.t('for an external agent'),
    trust: vscode.l10n.t('trusted content'),
    project: vscode.l10n.t("project's command, with any arguments"),
  };
  return { label: kind === 'trust' ? name.replace(/(\w{8})\w{56}$/, '($1)') : name, description: descriptions[kind] };
}
