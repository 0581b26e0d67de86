// The mocha suites. A file belongs to the first suite that has a pattern for it, and files start in the order of the
// patterns. Slow ones come first, so that no core waits for them at the end.
import os from 'node:os';

const cores = os.availableParallelism();

export const SUITES = {
  toolchains: { patterns: ['toolchains/*'], jobs: 1, timeout: 300_000, reporter: 'spec', usesInternet: true },
  journeys: {
    patterns: ['journeys/{context,agents,modes,access,learning,sessions}', 'journeys/*'],
    jobs: Math.min(cores, 4),
    timeout: 180_000,
    reporter: 'spec',
  },
  headless: {
    patterns: ['headless/install', 'headless/{batch,eval,command}', 'headless/*'],
    jobs: cores + 1,
    timeout: 90_000,
    reporter: 'dot',
    usesInternet: true,
  },
  /** Files that run many checks, sandboxes or programs. */
  integration: {
    patterns: [
      'verify/honesty/test-changes',
      'session/{crash,full-disk}',
      'draft/uncommitted/*',
      'verify/outcome/gaps',
      'goal/{everyday,earlier-work,normal-mode,choice-of-check,checking}',
      'verify/{verdicts,staleness,check/network}',
      'draft/replica/**',
      'memory/{experiment,insights}',
      'draft/{work/task-work,review/nothing-lost,changes/interleaving,thread/file-thread}',
      'agents/{compare,winner}',
      'vscode/watch',
      'guard/check-output',
      'exec/{sandbox,network}/*',
      'tools/process',
    ],
    jobs: cores + 1,
    timeout: 60_000,
    reporter: 'dot',
  },
  unit: { patterns: ['!(host|fixtures)/**', '*'], jobs: cores + 1, timeout: 60_000, reporter: 'dot' },
};
