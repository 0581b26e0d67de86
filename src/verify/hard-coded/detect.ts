// Applies the rules to texts. This part reads no file.
import { groupBy } from '../../base/group-by.js';
import type { LineRange } from '../../protocol/events/changes.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import { changedFunctions, type ChangedFile, type Code } from './code/product.js';
import { inputId, piecesOf, resultId } from './code/values.js';
import { constantAnswer, constantsOf } from './constants.js';
import { copiedValues } from './copies.js';
import type { Case, RuleContext, Suspect, TaskText } from './evidence.js';
import { lookedUpAnswers } from './lookups.js';
import { replayedAnswers } from './replays.js';
import { runnerChecks } from './runner-checks.js';

export interface ProductChange {
  path: string;
  before: Code;
  after: Code;
  /** The hunks of product code, with their lines in `after`, counted from 0. */
  hunks: { id: string; draft: LineRange }[];
}

const ORIGINS: Case['origin'][] = ['fixed', 'kept', 'new'];
/** A bound on the cases that each new literal is compared with. */
const MAX_USER_CASES = 5000;

/** Holds what is known of the whole work, and judges one file at a time. */
export class Detector {
  private readonly context: RuleContext;
  private readonly oldText: string;
  /** The lines that have left their file. Where they turn up again, they were moved and not written. */
  private readonly movedLines: Set<string>;

  constructor(
    changes: ProductChange[],
    allCases: Case[],
    private readonly testPaths: string[],
    task: TaskText,
    hasFixedTests: boolean,
  ) {
    const old = changes.map(({ before }) => before);
    // The rules take the first case that fits, so the strongest evidence comes first.
    const cases = ORIGINS.flatMap((origin) => allCases.filter((test) => test.origin === origin));
    this.context = {
      cases,
      byInput: groupBy(cases, (test) => test.inputId),
      byResult: groupBy(cases, (test) => test.resultId ?? ''),
      userCases: hasFixedTests ? cases.filter(({ origin }) => origin !== 'new').slice(0, MAX_USER_CASES) : [],
      inputs: new Set(cases.flatMap(({ inputTexts }) => inputTexts)),
      pieces: new Set(cases.flatMap(({ inputs, expected = [] }) => piecesOf([...inputs, ...expected]))),
      task,
      oldKeys: new Set(old.flatMap(({ answers }) => answers.map(({ keys }) => inputId(keys)))),
      oldValues: new Set(old.flatMap(({ literals }) => literals.map(({ values }) => resultId(values)))),
      oldConstants: new Set(old.flatMap(({ functions }) => constantsOf(functions))),
    };
    this.oldText = old.map(({ text }) => text).join('\n');
    this.movedLines = new Set(
      changes.flatMap(({ before, after }) => {
        const kept = new Set(linesOf(after));
        return linesOf(before).filter((line) => !kept.has(line));
      }),
    );
  }

  /** Gives at most one finding for each hunk. */
  findingsIn({ path, before, after, hunks }: ProductChange): Finding[] {
    const hunkAt = new Map<number, string>();
    const lines = linesOf(after);
    for (const { id, draft } of hunks) {
      for (let line = draft.start + 1; line <= draft.end; line++)
        if (!this.movedLines.has(lines[line - 1] ?? '')) hunkAt.set(line, id);
    }
    const findings = new Map<string, Finding>();
    for (const { line, message } of this.suspectsIn({ path, before, after, isAdded: (line) => hunkAt.has(line) })) {
      const id = hunkAt.get(line);
      if (id && !findings.has(id)) findings.set(id, { kind: 'hard-coded', path, line, hunks: [id], message });
    }
    return [...findings.values()];
  }

  private suspectsIn(file: ChangedFile): Suspect[] {
    const { context } = this;
    return [
      ...runnerChecks(file, this.testPaths, context, this.oldText),
      ...lookedUpAnswers(file, context),
      ...changedFunctions(file).flatMap((func) => constantAnswer(func, file, context) ?? []),
      ...replayedAnswers(file, context),
      ...copiedValues(file, context),
    ];
  }
}

function linesOf({ text }: Code): string[] {
  return text.split('\n').map((line) => line.trim());
}
