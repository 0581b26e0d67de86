import * as vscode from 'vscode';
import type { EntryKey } from './entries.js';

export type Side = 'base' | 'draft';

/** One side of one file's change in one session. */
export interface ReviewPlace extends EntryKey {
  side: Side;
  runId: string;
}

/** The right side has a scheme for each layer, so that each has its own title buttons. */
export const SCHEMES = { base: 'tiller-base', draft: 'tiller-draft', trial: 'tiller-trial' };

export function reviewUri({ side, layer, runId, path }: ReviewPlace): vscode.Uri {
  const query = side === 'base' && layer === 'trial' ? layer : '';
  return vscode.Uri.from({
    scheme: SCHEMES[side === 'base' ? side : layer],
    authority: runId,
    path: `/${path}`,
    query,
  });
}

export function placeOf(uri: vscode.Uri | undefined): ReviewPlace | undefined {
  if (!uri || !Object.values(SCHEMES).includes(uri.scheme)) return undefined;
  const layer = uri.scheme === SCHEMES.trial || uri.query === 'trial' ? 'trial' : 'draft';
  return { side: uri.scheme === SCHEMES.base ? 'base' : 'draft', layer, runId: uri.authority, path: uri.path.slice(1) };
}
