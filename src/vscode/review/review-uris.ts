import * as vscode from 'vscode';
import type { ReviewFileKey } from './review-file.js';

/** 'inline' is both sides in one text. */
export type Side = 'base' | 'draft' | 'inline';

/** One side of one file's change in one session. */
export interface ReviewPlace extends ReviewFileKey {
  side: Side;
  runId: string;
}

/** The right side has a scheme for each layer, so that each has its own title buttons. */
export const SCHEMES = { base: 'tiller-base', draft: 'tiller-draft', trial: 'tiller-trial', inline: 'tiller-inline' };

export function reviewUri({ side, layer, runId, path }: ReviewPlace): vscode.Uri {
  const query = side === 'base' && layer === 'trial' ? layer : '';
  const scheme = SCHEMES[side === 'draft' ? layer : side];
  return vscode.Uri.from({ scheme, authority: runId, path: `/${path}`, query });
}

export function placeOf(uri: vscode.Uri | undefined): ReviewPlace | undefined {
  if (!uri || !Object.values(SCHEMES).includes(uri.scheme)) return undefined;
  const layer = uri.scheme === SCHEMES.trial || uri.query === 'trial' ? 'trial' : 'draft';
  const side = (['base', 'inline'] as const).find((name) => SCHEMES[name] === uri.scheme) ?? 'draft';
  return { side, layer, runId: uri.authority, path: uri.path.slice(1) };
}
