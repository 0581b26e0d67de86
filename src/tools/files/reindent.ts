import { editsBetween } from '../../draft/changes/diff/line-diff.js';
import { applyEdits } from '../../draft/changes/lines.js';

/** One line's indentation as the model quoted it and as the file has it. */
interface Pair {
  at: number;
  quoted: string;
  real: string;
}

const USUAL_TAB_WIDTH = 4;

export const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? '';

/**
 * Gives `replacement` the file's indentation, when the model quoted the `real` lines with another. A line that the
 * model did not change stays exactly as it is in the file.
 */
export function reindent(replacement: string[], quoted: string[], real: string[]): string[] {
  const pairs = quoted.flatMap((line, at) =>
    line.trim() ? [{ at, quoted: indentOf(line), real: indentOf(real[at] ?? '') }] : [],
  );
  const modelUnit = [...quoted, ...replacement].map(indentOf).find(Boolean)?.charAt(0) ?? ' ';
  const fileUnit = real.map(indentOf).find(Boolean)?.charAt(0) ?? modelUnit;
  const scale = scaleOf(pairs, modelUnit, fileUnit);

  const shift = (line: string, near: number): string => {
    const indent = indentOf(line);
    const offBy = (pair: Pair): number => Math.abs(pair.quoted.length - indent.length);
    const [guide] = pairs.toSorted((a, b) => offBy(a) - offBy(b) || Math.abs(a.at - near) - Math.abs(b.at - near));
    if (!guide || !line.trim()) return line.trim();
    const steps = (indent.length - guide.quoted.length) * scale;
    const length = Math.max(0, guide.real.length + Math.sign(steps) * Math.round(Math.abs(steps)));
    return guide.real.slice(0, length).padEnd(length, fileUnit) + line.slice(indent.length);
  };
  const edits = editsBetween(quoted, replacement);
  const misquoted = pairs.filter((pair) => pair.quoted !== pair.real);
  // A model may be careless only about the lines that it removes, and write the new ones as the file needs them.
  const fitsAlready =
    misquoted.every(({ at }) => edits.some(({ start, end }) => start <= at && at < end)) &&
    edits.every(({ start, end, lines: [first] }) => {
      const replaced = pairs.find(({ at }) => start <= at && at < end);
      return !replaced || first === undefined || indentOf(first) === replaced.real;
    }) &&
    misquoted.some((pair) => edits.some(({ start, lines }) => start === pair.at && lines.length > 0));
  if (fitsAlready) return applyEdits(real, edits);
  return applyEdits(
    real,
    edits.map((edit) => ({ ...edit, lines: edit.lines.map((line, index) => shift(line, edit.start + index)) })),
  );
}

/** The ratio of the file's indentation to the model's: 0.25 if the model wrote four spaces for each tab. */
function scaleOf(pairs: Pair[], modelUnit: string, fileUnit: string): number {
  // Lines quoted with no indentation say little: models often leave out that of the first line alone.
  const [first, ...rest] = pairs.filter(({ quoted, real }) => quoted !== '' && real !== '');
  const step = (pair: Pair, side: 'quoted' | 'real'): number => pair[side].length - (first?.[side].length ?? 0);
  const second = rest.find((pair) => step(pair, 'quoted') * step(pair, 'real') > 0);
  if (second) return step(second, 'real') / step(second, 'quoted');

  const startsAtMargin = pairs.some(({ quoted, real }) => quoted === '' && real === '');
  if (first && (startsAtMargin || modelUnit !== fileUnit)) return first.real.length / first.quoted.length;
  if (modelUnit === fileUnit) return 1;
  return fileUnit === '\t' ? 1 / USUAL_TAB_WIDTH : USUAL_TAB_WIDTH;
}
