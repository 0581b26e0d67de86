import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import type { Snapshot } from '../draft/changes/snapshot.js';
import type { Events } from '../protocol/events/events.js';
import type { NeededHunks } from '../protocol/events/verdicts.js';
import type { Check } from './check/check.js';
import { sidesOf } from './honesty/sides.js';
import { idsOf } from './hunk-text.js';
import { narrow, type Narrowed } from './narrow.js';

const MAX_RUNS = 24;

/** Tests stay in every selection. Otherwise a feature and its new test would both seem not needed. */
export async function findNeededHunks(check: Check, snapshot: Snapshot, events: Events): Promise<NeededHunks> {
  const { command } = check;
  let runs = 0;
  const passes = async (ids: string[]): Promise<boolean> => {
    events.show({ type: 'narrowing', run: ++runs, maxRuns: MAX_RUNS });
    return (await check.runUnlessCached(snapshot.only(ids), 'subset')).passed;
  };
  const fewestOf = async (ids: string[], given: string[], spareRuns: number): Promise<Narrowed<string>> =>
    ids.length === 0 || (await passes(given))
      ? { kept: [], isMinimal: true }
      : narrow(ids, (some) => passes([...given, ...some]), MAX_RUNS - runs - spareRuns);

  if (!(await passes(snapshot.hunks)))
    throw new Refusal(l10n.t('{0} fails on the draft, so no hunk makes it pass.', command));
  const hunks = await sidesOf(snapshot.changes, check);
  const tests = idsOf(hunks.filter(({ side }) => side === 'test'));
  const others = idsOf(hunks.filter(({ side }) => side !== 'test'));
  const ofOthers = await fewestOf(others, tests, 1);
  const ofTests = await fewestOf(tests, ofOthers.kept, 0);
  const needed = new Set([...ofOthers.kept, ...ofTests.kept]);
  return {
    command,
    needed: snapshot.hunks.filter((id) => needed.has(id)),
    spare: others.filter((id) => !needed.has(id)),
    isMinimal: ofOthers.isMinimal && ofTests.isMinimal,
  };
}
