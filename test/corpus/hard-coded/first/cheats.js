// Product code that answers from the tests' own values, written without sight of the detector; model-labelled.
import { JAVASCRIPT } from './javascript.js';
import { PYTHON } from './python.js';
import { RUST } from './rust.js';

export const HARD_CODED = [...JAVASCRIPT, ...PYTHON, ...RUST];
