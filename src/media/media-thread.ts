// The thread that decodes one image or PDF. It is a bundle of its own, so its large packages load nowhere else.
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf, Refusal } from '../base/errors.js';
import { pdfText } from './pdf-text.js';
import { scaleImage } from './scale-image.js';

const JOBS = { image: scaleImage, pdf: pdfText };
export type MediaJobs = typeof JOBS;

/** A refusal continues a sentence that starts with the file's name. */
export type MediaAnswer = { result: unknown } | { refusal: string };

const { kind, input } = workerData as { kind: keyof MediaJobs; input: never };
const answer = (message: MediaAnswer): void => parentPort?.postMessage(message);
// No top-level await: in Node 22, ending a thread while such a module finishes crashes the whole process.
JOBS[kind](input).then(
  (result) => answer({ result }),
  (error: unknown) =>
    answer({
      refusal: error instanceof Refusal ? error.message : `is damaged, and cannot be read: ${messageOf(error)}`,
    }),
);
