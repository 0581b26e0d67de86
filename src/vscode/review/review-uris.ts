import * as vscode from 'vscode';

export type Side = 'base' | 'draft';

/** One side of one file's change in one session. */
export interface ReviewPlace {
  side: Side;
  runId: string;
  path: string;
}

export const SCHEMES: Record<Side, string> = { base: 'tiller-base', draft: 'tiller-draft' };

export function reviewUri({ side, runId, path }: ReviewPlace): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEMES[side], authority: runId, path: `/${path}` });
}

export function placeOf(uri: vscode.Uri | undefined): ReviewPlace | undefined {
  const side = (['base', 'draft'] as const).find((candidate) => SCHEMES[candidate] === uri?.scheme);
  return uri && side && { side, runId: uri.authority, path: uri.path.slice(1) };
}
