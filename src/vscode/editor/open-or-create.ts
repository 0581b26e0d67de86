import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';

/** Opens a file of the user's, which starts with this text if it is not there yet. */
export async function openOrCreate(file: vscode.Uri, text: string): Promise<void> {
  fs.mkdirSync(path.dirname(file.fsPath), { recursive: true });
  if (!fs.existsSync(file.fsPath)) fs.writeFileSync(file.fsPath, text);
  await vscode.window.showTextDocument(file);
}
