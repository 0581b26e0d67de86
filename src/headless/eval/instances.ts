// The input of an evaluation: SWE-bench instances, their environments, and predictions to be scored.
import * as z from 'zod';
import { sha256 } from '../../base/hash.js';
import { repositoryAt } from '../batch/goal-job.js';
import { checked, idSchema, jsonIn, recordsIn, requireDistinct, textOfFile } from '../batch/records.js';

/** The published data sets have these lists as JSON text. */
const names = z.preprocess((given) => {
  try {
    return typeof given === 'string' ? (JSON.parse(given) as unknown) : given;
  } catch {
    return given;
  }
}, z.array(z.string()).default([]));

const instanceSchema = z.object({
  instance_id: idSchema,
  repo: z.string().regex(/^[\w.-]+\/[\w.-]+$/, 'Expected owner/name'),
  base_commit: z.string().regex(/^([\da-f]{40}|[\da-f]{64})$/i, 'Expected the whole hash of a commit'),
  problem_statement: z.string().trim().min(1),
  version: z.coerce.string().optional(),
  /** The true fix. */
  patch: z.string().nullish(),
  test_patch: z.string().nullish(),
  FAIL_TO_PASS: names,
  PASS_TO_PASS: names,
});
export type Instance = z.infer<typeof instanceSchema>;

const text = z.string().trim().min(1);
const environmentSchema = z.strictObject({
  /** Default: the repository on GitHub. */
  url: text.optional(),
  setUp: text.optional(),
  /** The test command. Without one, nothing is scored. */
  test: text.optional(),
  timeoutSeconds: z.number().positive().optional(),
});
export type Environment = z.infer<typeof environmentSchema>;

const predictionSchema = z.object({
  instance_id: z.string(),
  model_patch: z.string().nullable(),
  model_name_or_path: z.string().default('unknown'),
});
export type Prediction = z.infer<typeof predictionSchema>;

export function readInstances(file: string): Instance[] {
  const instances = recordsIn(textOfFile(file), file, instanceSchema);
  requireDistinct(instances, 'instance_id', file);
  return instances;
}

/** An instance gets the entries for `*`, `owner/name` and `owner/name@version`, each over the one before. */
export function readEnvironments(file: string | undefined): (instance: Instance) => Environment {
  if (file === undefined) return () => ({});
  const entries = new Map(
    Object.entries(checked(jsonIn(textOfFile(file), file), file, z.record(z.string(), environmentSchema))),
  );
  return ({ repo, version = '' }) => {
    const merged = { ...entries.get('*'), ...entries.get(repo), ...entries.get(`${repo}@${version}`) };
    return { ...merged, url: merged.url && repositoryAt(merged.url.replace('{repo}', repo), file) };
  };
}

/** Identifies an environment, since a score is valid only for the environment that gave it. */
export function environmentKey(environment: Environment): string {
  return sha256(JSON.stringify(environment)).slice(0, 16);
}

/** `gold` stands for the true fixes, and `empty` for no change. */
export function readPredictions(source: string, instances: Instance[]): Map<string, Prediction> {
  const predictions =
    source === 'gold' || source === 'empty'
      ? instances.map(({ instance_id, patch = null }) => ({
          instance_id,
          model_name_or_path: source,
          model_patch: source === 'gold' ? patch : '',
        }))
      : recordsIn(textOfFile(source), source, predictionSchema);
  requireDistinct(predictions, 'instance_id', source);
  return new Map(predictions.map((prediction) => [prediction.instance_id, prediction]));
}
