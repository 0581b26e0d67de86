// The one way in which code and answers are scored. Each has its own table of thresholds.
import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import { Refusal } from '../base/errors.js';
import type { Opinion, Rank } from '../protocol/events/verdicts.js';

export interface Dimension {
  name: 'checks' | 'structure' | 'quality' | 'rivals' | 'feedback';
  status: 'pass' | 'fail' | 'skipped';
  detail: string;
  isRequired: boolean;
}

/** The thresholds that code and answers share. */
export const sharedThresholds = {
  /** The minimum confidence for the level "verified". */
  confidence: z.number().min(0).max(1),
  /** The least score with which a model's opinion passes. At 0.5 it prefers neither old nor new. */
  quality: z.number().min(0).max(1),
  /** The worst rank among comparison models that passes. */
  place: z.int().min(1),
  /** The least rating that passes, out of 5. */
  rating: z.number().min(1).max(5),
};

type Table = z.infer<z.ZodObject<typeof sharedThresholds>>;

export const SHARED_DEFAULTS: Table = { confidence: 0.7, quality: 0.6, place: 2, rating: 4 };

/** What each of the three judgements adds to the confidence when it passes. */
export const JUDGEMENT_WEIGHTS = { quality: 0.2, rivals: 0.2, feedback: 0.3 };

export interface Scoring {
  /** Checks and structure, which each kind of work measures in its own way. */
  required: Dimension[];
  /** What the required dimensions add to the confidence. */
  earned: number[];
  opinion?: Opinion | undefined;
  standing?: Rank | undefined;
  rating?: number | undefined;
}

export interface Score {
  dimensions: Dimension[];
  /** A score from 0 to 1. It is not a probability. */
  confidence: number;
  isRejected: boolean;
  isConfident: boolean;
}

/** A judgement that was not made is skipped, and adds nothing. */
export function score(
  { required, earned, opinion, standing, rating }: Scoring,
  table: Table & { weights?: typeof JUDGEMENT_WEIGHTS; requiresOpinion?: boolean },
): Score {
  const { weights = JUDGEMENT_WEIGHTS, requiresOpinion = false } = table;
  const judgements = [
    judged('quality', opinion && [opinion.score >= table.quality, opinion.remark], l10n.t('No model gave an opinion.')),
    judged('rivals', standing && placed(standing, table.place), l10n.t('No other model attempted the task.')),
    judged(
      'feedback',
      rating === undefined ? undefined : [rating >= table.rating, l10n.t('Rated {0} of 5.', rating)],
      l10n.t('It has no rating.'),
    ),
  ].map((judgement) => ({ ...judgement, isRequired: judgement.name === 'quality' && requiresOpinion }));

  const parts = [...earned, ...judgements.map(({ name, status }) => (status === 'pass' ? weights[name] : 0))];
  // Rounded, so that 0.3, 0.3 and 0.1 reach 0.7.
  const confidence = Math.min(1, Number(parts.reduce((sum, part) => sum + part, 0).toFixed(6)));
  const dimensions = [...required, ...judgements];
  const isRejected = dimensions.some(({ status, isRequired }) => isRequired && status === 'fail');
  return { dimensions, confidence, isRejected, isConfident: confidence >= table.confidence };
}

/** A table with some of its thresholds changed. */
export function adjusted<T extends object>(schema: z.ZodType<T>, current: T, some: object): T {
  const given = Object.entries(some).filter(([, value]) => value !== undefined);
  const parsed = schema.safeParse({ ...current, ...Object.fromEntries(given) });
  if (!parsed.success) throw new Refusal(`Wrong thresholds:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

type Judgement = [passes: boolean, detail: string];

function judged(
  name: keyof typeof JUDGEMENT_WEIGHTS,
  judgement: Judgement | undefined,
  absence: string,
): Pick<Dimension, 'status' | 'detail'> & { name: typeof name } {
  if (!judgement) return { name, status: 'skipped', detail: absence };
  return { name, status: judgement[0] ? 'pass' : 'fail', detail: judgement[1] };
}

/** The last place never passes, however few models are compared. */
function placed({ place, of }: Rank, worst: number): Judgement {
  return [place <= worst && place < of, l10n.t('Place {0} of {1}.', place, of)];
}
