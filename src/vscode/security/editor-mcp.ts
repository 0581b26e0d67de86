import * as vscode from 'vscode';
import type { McpInput } from '../../mcp/config.js';
import type { McpSettings } from '../../mcp/servers.js';
import { plainText } from '../plain-text.js';

/** An input's value in the editor's secret storage. */
interface StoredInput {
  name: string;
  server: string;
  id: string;
}

const SIGN_IN_PREFIX = 'MCP sign-in for ';

/** The user's own MCP servers, their sign-ins, and the values that servers have asked them for. */
export class EditorMcp {
  constructor(private readonly context: vscode.ExtensionContext) {}

  settingsFor(folder: vscode.Uri): McpSettings {
    const { secrets, globalStorageUri } = this.context;
    return {
      // The editor keeps mcp.json beside the user's settings, and has no API for that folder.
      mcpFiles: [vscode.Uri.joinPath(globalStorageUri, '../../mcp.json').fsPath],
      async mcpInput({ server, key, ...input }) {
        const name = prefixFor(folder) + JSON.stringify([server, input.id, key]);
        const value = (await secrets.get(name)) ?? (await askFor(server, input));
        if (value !== undefined) await secrets.store(name, value);
        return value;
      },
      mcpSignIn: {
        confirm: confirmSignIn,
        // As a `Uri`, the address would be decoded and encoded again, which changes its parameters.
        open: async (url) => vscode.commands.executeCommand<undefined>('vscode.open', url),
        forward: async (url) => (await vscode.env.asExternalUri(vscode.Uri.parse(url))).toString(true),
        load: async (url) => secrets.get(SIGN_IN_PREFIX + url),
        save: async (url, signIn) => secrets.store(SIGN_IN_PREFIX + url, signIn),
      },
    };
  }

  async storedFor(folder: vscode.Uri): Promise<StoredInput[]> {
    const names = (await this.context.secrets.keys()).filter((name) => name.startsWith(prefixFor(folder)));
    return names.map((name) => {
      const [server = '', id = ''] = JSON.parse(name.slice(prefixFor(folder).length)) as string[];
      return { name, server, id };
    });
  }

  /** A sign-in holds for the server's address, in every folder. */
  async signIns(): Promise<{ name: string; url: string }[]> {
    const names = (await this.context.secrets.keys()).filter((name) => name.startsWith(SIGN_IN_PREFIX));
    return names.map((name) => ({ name, url: name.slice(SIGN_IN_PREFIX.length) }));
  }

  async forget({ name }: { name: string }): Promise<void> {
    await this.context.secrets.delete(name);
  }
}

function prefixFor(folder: vscode.Uri): string {
  return `MCP input for ${folder.toString()} `;
}

async function confirmSignIn({ name, url }: { name: string; url: string }): Promise<boolean> {
  const signIn = vscode.l10n.t('Sign In');
  const message = vscode.l10n.t('Sign in to the MCP server {0}?', plainText(name));
  const detail = vscode.l10n.t(
    '{0} asks who you are. Tiller opens its sign-in page in your browser.',
    new URL(url).host,
  );
  return (await vscode.window.showInformationMessage(message, { modal: true, detail }, signIn)) === signIn;
}

async function askFor(server: string, input: McpInput): Promise<string | undefined> {
  const { id, description = id, password, options } = input;
  const shown = { title: vscode.l10n.t('Input for the MCP server {0}', plainText(server)), ignoreFocusOut: true };
  if (!options)
    return vscode.window.showInputBox({ ...shown, prompt: plainText(description), password, value: input.default });
  const items = options.map((value) => ({ label: plainText(value), value }));
  return (await vscode.window.showQuickPick(items, { ...shown, placeHolder: description }))?.value;
}
