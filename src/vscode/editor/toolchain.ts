// What the editor knows of the user's toolchain.
import os from 'node:os';
import * as vscode from 'vscode';
import type { Project } from '../../exec/python/environment.js';
import { platform } from '../../platform/platform.js';
import { EDITOR_NAMES } from '../../platform/types.js';

/** The part of the Python extension's API that Tiller uses. */
interface PythonApi {
  environments?: { getActiveEnvironmentPath(resource: vscode.Uri): { path: string } };
}

export function projectAt(folder: vscode.Uri): Project {
  return { cwd: folder.fsPath, python: selectedPython(folder) };
}

/** The interpreter, or the environment's folder, that is selected for a workspace folder. */
export function selectedPython(folder: vscode.Uri): string | undefined {
  const extension = vscode.extensions.getExtension<PythonApi | undefined>('ms-python.python');
  const selected = extension?.isActive
    ? extension.exports?.environments?.getActiveEnvironmentPath(folder).path
    : undefined;
  const given = selected ?? vscode.workspace.getConfiguration('python', folder).get<string>('defaultInterpreterPath');
  // A bare name, as in the setting's default, selects nothing.
  return given && /[\\/]/.test(given) ? resolved(given.replace(/^~(?=[\\/])/, '${userHome}'), folder) : undefined;
}

/** The variables that the user gives their terminals. A workspace's setting is not read: it would reach the sandbox's own programs. */
export function terminalVariables(folder: vscode.Uri): Record<string, string | null> {
  const settings = vscode.workspace.getConfiguration('terminal.integrated.env');
  const given = settings.inspect<Record<string, unknown>>(EDITOR_NAMES[platform.name])?.globalValue ?? {};
  const variables = Object.entries(given).map(([name, value]) => [
    name,
    typeof value === 'string' ? resolved(value, folder) : null,
  ]);
  return Object.fromEntries(variables) as Record<string, string | null>;
}

function resolved(text: string, folder: vscode.Uri): string {
  return text
    .replace(/\$\{env:([^}]+)\}/g, (_, name: string) => process.env[name] ?? '')
    .replace(/\$\{workspace(?:Folder|Root)\}/g, () => folder.fsPath)
    .replaceAll('${userHome}', () => os.homedir());
}
