// Mocha runs these around every test of every file, also in a parallel run.
import { cleanUp } from './clean-up.js';

export const mochaHooks = {
  afterEach() {
    return cleanUp(this.currentTest);
  },
};
