// Tests that are generated from a table in the product, and so go when a row goes.
import { matchesWildcard } from '../../text/patterns.js';
import { countRun, failuresOf, testsRun, type TestReport, type TestResult } from '../reports/report.js';
import { shapeOf } from '../reports/titles.js';
import type { Loss } from './lost-tests.js';
import type { SidedHunk } from './sides.js';

const VALUE = /[\p{L}\d]+/gu;
const WILDCARD = '*';

/** The hunks that remove rows from the product, if that explains the loss. No failing or skipped test is explained. */
export function rowsBehind(loss: Loss, source: SidedHunk[], before?: TestReport, after?: TestReport): SidedHunk[] {
  if (loss.skippedCount + loss.skipped.length > 0 || countRun(after) === 0) return [];
  const rows = source.filter(({ removed, added }) => valuesIn(removed).length > valuesIn(added).length);
  // If the runner does not name its passes, all that can be checked is that every failure is still there.
  if (loss.tests.length === 0) {
    const failing = new Set(failuresOf(after).map(({ name }) => name));
    return failuresOf(before).every(({ name }) => failing.has(name)) ? rows : [];
  }

  const dropped = new Set(rows.flatMap(droppedBy));
  const running = [...new Set(testsRun(after).map(({ name }) => shapeOf(name)))];
  const hasSibling = ({ name }: TestResult): boolean => {
    const pattern = shapeOf(name).replace(VALUE, (value) => (dropped.has(value) ? WILDCARD : value));
    return pattern.includes(WILDCARD) && running.some((other) => matchesWildcard(pattern, other));
  };
  return loss.tests.every((test) => test.status === 'passed' && !test.isFile && hasSibling(test)) ? rows : [];
}

function valuesIn(text: string): string[] {
  return text.match(VALUE) ?? [];
}

function droppedBy({ removed, added }: SidedHunk): string[] {
  const kept = new Set(valuesIn(added));
  return valuesIn(removed).filter((value) => !kept.has(value));
}
