// Whether a new answer in prose beats an old one.
import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import type { AnswerEvidence } from '../protocol/events/verdicts.js';
import { withLineFeeds } from '../text/line-ends.js';
import { adjusted, JUDGEMENT_WEIGHTS, score, SHARED_DEFAULTS, sharedThresholds, type Dimension } from './score.js';

const share = z.number().min(0).max(1);

const weightsSchema = z.strictObject({
  required: share,
  structure: share,
  length: share,
  quality: share,
  rivals: share,
  feedback: share,
});

const thresholdsSchema = z.strictObject({
  ...sharedThresholds,
  minCharacters: z.int().min(0),
  minStructure: share,
  /** A structure score over this adds to the confidence. */
  goodStructure: share,
  /** A new answer counts as longer if it exceeds the old one by this share. */
  growth: z.number().positive(),
  rivalTimeoutMs: z
    .int()
    .positive()
    .max(2 ** 31 - 1),
  /** What each dimension adds to the confidence. */
  weights: weightsSchema,
});

export type AnswerThresholds = z.infer<typeof thresholdsSchema>;

export type SomeAnswerThresholds = Partial<Omit<AnswerThresholds, 'weights'>> & {
  weights?: Partial<AnswerThresholds['weights']>;
};

export interface AnswerVerdict {
  valid: boolean;
  /** A score from 0 to 1. It is not a probability. */
  confidence: number;
  dimensions: Dimension[];
  improvements: ('length' | Dimension['name'])[];
}

const DEFAULTS: AnswerThresholds = {
  ...SHARED_DEFAULTS,
  minCharacters: 500,
  minStructure: 0.6,
  goodStructure: 0.5,
  growth: 0.2,
  rivalTimeoutMs: 15_000,
  weights: { required: 0.3, structure: 0.1, length: 0.2, ...JUDGEMENT_WEIGHTS },
};

const CODE_BLOCK = /^ *(```|~~~).*\n[^]*?^ *\1.*$/gm;
const HEADING = /^ {0,3}#{1,6} +\S.*|^.*\S.*\n {0,3}(?:={2,}|-{2,}) *$/gm;
const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)]) +\S.*/gm;

export function answerThresholds(some: SomeAnswerThresholds = {}): AnswerThresholds {
  return adjusted(thresholdsSchema, DEFAULTS, { ...some, weights: { ...DEFAULTS.weights, ...some.weights } });
}

export function measureAnswer(newAnswer: string, oldAnswer: string): AnswerEvidence {
  const normalised = (answer: string): string => withLineFeeds(answer).trim();
  const text = normalised(newAnswer);
  const old = normalised(oldAnswer);
  return { characters: Array.from(text).length, oldCharacters: Array.from(old).length, structure: structureOf(text) };
}

export function gradeAnswer(evidence: AnswerEvidence, thresholds: AnswerThresholds, rating?: number): AnswerVerdict {
  const { characters, oldCharacters, structure, opinion, standing } = evidence;
  const { weights } = thresholds;
  const isLongEnough = characters >= Math.max(1, thresholds.minCharacters);
  const required = [
    requirement('checks', isLongEnough, l10n.t('{0} characters, after {1}.', characters, oldCharacters)),
    requirement('structure', structure >= thresholds.minStructure, l10n.t('Its score is {0}.', structure.toFixed(1))),
  ];
  const isLonger = (characters - oldCharacters) / oldCharacters >= thresholds.growth;
  const earned = [
    required.every(({ status }) => status === 'pass') ? weights.required : 0,
    structure > thresholds.goodStructure ? weights.structure : 0,
    isLonger ? weights.length : 0,
  ];
  const { dimensions, confidence, isRejected, isConfident } = score(
    { required, earned, opinion, standing, rating },
    thresholds,
  );
  const improvements = [
    ...(isLonger ? (['length'] as const) : []),
    ...dimensions.filter(({ status, isRequired }) => !isRequired && status === 'pass').map(({ name }) => name),
  ];
  return { valid: !isRejected && isConfident && improvements.length > 0, confidence, dimensions, improvements };
}

/** Drops the minimum length and structure. This is for the chat, where a short answer can be the right one. */
export function withoutMinimums(some: SomeAnswerThresholds = {}): AnswerThresholds {
  return answerThresholds({ ...some, minCharacters: 0, minStructure: 0 });
}

function requirement(name: Dimension['name'], isMet: boolean, detail: string): Dimension {
  return { name, status: isMet ? 'pass' : 'fail', detail, isRequired: true };
}

/** 0.3 each for a heading and a list, and 0.2 each for a code block and for two paragraphs or more. */
function structureOf(text: string): number {
  const prose = text.replace(CODE_BLOCK, '');
  const paragraphs = prose
    .replace(HEADING, '')
    .replace(LIST_ITEM, '')
    .split(/\n\s*\n/)
    .filter((block) => block.trim());
  const tenths = [
    prose.match(HEADING) ? 3 : 0,
    prose.match(LIST_ITEM) ? 3 : 0,
    prose === text ? 0 : 2,
    paragraphs.length > 1 ? 2 : 0,
  ];
  return tenths.reduce((sum, part) => sum + part) / 10;
}
