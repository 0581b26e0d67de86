import * as vscode from 'vscode';
import type { ReviewFileKey } from '../review-file.js';

/** 'inline' is both sides in one text. */
export type Side = 'base' | 'draft' | 'inline';

/** What a side shows in place of the file's bytes: a notebook's cells, or a line about a change that has no lines. */
export type Form = 'cells' | 'summary';

/** One side of one file's change in one session. */
export interface ReviewPlace extends ReviewFileKey {
  side: Side;
  runId: string;
  form?: Form | undefined;
}

/** The right side has a scheme for each layer, so that each has its own title buttons. */
export const SCHEMES = { base: 'tiller-base', draft: 'tiller-draft', trial: 'tiller-trial', inline: 'tiller-inline' };

/** The editor picks a file's editor and language by the end of its name. */
const CELLS_SUFFIX = '.cells';

export function reviewUri({ side, layer, runId, path, form }: ReviewPlace): vscode.Uri {
  const query = [side === 'base' && layer === 'trial' && layer, form].filter(Boolean).join('-');
  const scheme = SCHEMES[side === 'draft' ? layer : side];
  return vscode.Uri.from({ scheme, authority: runId, path: `/${path}${form === 'cells' ? CELLS_SUFFIX : ''}`, query });
}

export function placeOf(uri: vscode.Uri | undefined): ReviewPlace | undefined {
  if (!uri || !Object.values(SCHEMES).includes(uri.scheme)) return undefined;
  const words = uri.query.split('-');
  const layer = uri.scheme === SCHEMES.trial || words.includes('trial') ? 'trial' : 'draft';
  const side = (['base', 'inline'] as const).find((name) => SCHEMES[name] === uri.scheme) ?? 'draft';
  const form = (['cells', 'summary'] as const).find((name) => words.includes(name));
  const path = uri.path.slice(1, form === 'cells' ? -CELLS_SUFFIX.length : undefined);
  return { side, layer, runId: uri.authority, path, form };
}
