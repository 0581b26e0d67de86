// A notebook's JSON, as far as its diff needs it.
import { isDeepStrictEqual } from 'node:util';
import { findNodeAtLocation, getNodeValue, parseTree, type Node } from 'jsonc-parser';
import type * as vscode from 'vscode';
import { withLineFeeds } from '../../../text/line-ends.js';

/** A value in a notebook, with the text that spells it. */
interface Part {
  text: string;
  /** All but a cell's outputs. */
  meaning: unknown;
  outputs: unknown;
}

/** Whether these cells of the editor's hold the sources of the notebook that this text spells. */
export function hasCellsOf(text: string, cells: Pick<vscode.NotebookCell, 'document'>[]): boolean {
  const sources = (nodeAt(text, 'cells')?.children ?? []).map((cell) => {
    const source = findNodeAtLocation(cell, ['source']);
    return source ? [getNodeValue(source) as string | string[]].flat().join('') : '';
  });
  return isDeepStrictEqual(
    sources.map(withLineFeeds),
    cells.map(({ document }) => withLineFeeds(document.getText())),
  );
}

/**
 * Carries what the user changed in a notebook over to the text that it was `loaded` from. The editor has `saved` all of
 * it in a spelling of its own, which would make hunks that nobody asked for. So a cell that they left alone keeps its
 * text, and one that they reverted gets that of the `base`.
 */
export function withNotebookEdits({ loaded, saved, base }: Record<'loaded' | 'saved' | 'base', string>): string {
  const cells = nodeAt(loaded, 'cells');
  const metadata = nodeAt(loaded, 'metadata');
  const first = cells?.children?.[0];
  const last = cells?.children?.at(-1);
  if (!first || !last) return saved;

  const cellsOf = (text: string): Part[] => (nodeAt(text, 'cells')?.children ?? []).map((node) => partOf(text, node));
  const baseCells = cellsOf(base);
  const known = [...cellsOf(loaded), ...baseCells];
  const indent = /\s*$/.exec(loaded.slice(0, first.offset))?.[0] ?? '';
  const edited = cellsOf(saved).map((cell) => takeSpelling(cell, known, baseCells));
  const edits = [{ start: first.offset, end: last.offset + last.length, text: edited.join(`,${indent}`) }];

  const metadataOf = (text: string): Part[] =>
    [nodeAt(text, 'metadata') ?? []].flat().map((node) => partOf(text, node));
  const [savedMetadata] = metadataOf(saved);
  if (metadata && savedMetadata) {
    const text = takeSpelling(savedMetadata, [...metadataOf(loaded), ...metadataOf(base)]);
    edits.push({ start: metadata.offset, end: metadata.offset + metadata.length, text });
  }
  return edits
    .sort((a, b) => b.start - a.start)
    .reduce((whole, { start, end, text }) => whole.slice(0, start) + text + whole.slice(end), loaded);
}

/** The text of the first known part that means the same, which is then used up, or else the part's own. */
function takeSpelling({ text, meaning, outputs }: Part, known: Part[], base: Part[] = []): string {
  const alike = known.filter((other) => isDeepStrictEqual(other.meaning, meaning));
  // The editor also joins and converts outputs. The user can only revert them, which needs two versions, or clear them.
  const isReverted = base.some((other) => isDeepStrictEqual(other.outputs, outputs));
  const isUntouched =
    outputs !== null && !isReverted && alike.every((other) => isDeepStrictEqual(other.outputs, alike[0]?.outputs));
  const same = alike.find((other) => isUntouched || isDeepStrictEqual(other.outputs, outputs));
  if (same) known.splice(known.indexOf(same), 1);
  return same?.text ?? text;
}

function nodeAt(text: string, key: string): Node | undefined {
  const tree = parseTree(text);
  return tree && findNodeAtLocation(tree, [key]);
}

function partOf(text: string, node: Node): Part {
  const { outputs, ...rest } = { ...(getNodeValue(node) as Record<string, unknown> | null) };
  return {
    text: text.slice(node.offset, node.offset + node.length),
    meaning: meaningOf(rest),
    outputs: meaningOf({ outputs }),
  };
}

/** A text may be one string or a list of lines, an image may have line breaks, and an empty field may be left out. */
function meaningOf(value: unknown): unknown {
  if (Array.isArray(value))
    return value.every((item) => typeof item === 'string') ? value.join('') : value.map(meaningOf);
  if (typeof value !== 'object' || value === null) return value;
  const fields = Object.entries(value).flatMap(([key, given]): [string, unknown][] => {
    const meaning = meaningOf(given);
    const field = key.startsWith('image/') && typeof meaning === 'string' ? meaning.replace(/\s/g, '') : meaning;
    return (field ?? '') === '' ? [] : [[key, field]];
  });
  return fields.length > 0 ? Object.fromEntries(fields) : null;
}
