// Mocha runs these around every test of every file, also in a parallel run.
import { cleanUp, startTest } from './clean-up.js';

// `npm run -s` hands this down, and it would silence the npm that a test runs.
delete process.env.npm_config_loglevel;

export const mochaHooks = {
  beforeEach() {
    startTest(this.currentTest);
  },
  afterEach() {
    return cleanUp(this.currentTest);
  },
};
