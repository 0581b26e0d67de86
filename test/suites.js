// The mocha suites. A file belongs to the first suite that has a pattern for it, and files start in the order of the
// patterns. Slow ones come first, so that no core waits for them at the end.
//
// With `hasEmptyHome`, the developer's git settings stay out, and the sandbox has no caches to mount. For `isBundled`, see
// scripts/bundle-tests.js.
import os from 'node:os';

const cores = os.availableParallelism();

export const SUITES = {
  toolchains: { patterns: ['toolchains/*'], jobs: 1, timeout: 300_000, reporter: 'spec', usesInternet: true },
  journeys: {
    patterns: [
      'journeys/{context,agents,access,learning,sessions}',
      'journeys/{guard,review,transcript,waiting-plan,windows}',
      'journeys/*',
    ],
    jobs: Math.min(cores, 4),
    timeout: 180_000,
    reporter: 'spec',
  },
  headless: {
    patterns: ['headless/install', 'headless/{batch,eval,command}', 'headless/*'],
    jobs: cores + 1,
    timeout: 90_000,
    isBundled: true,
    reporter: 'dot',
    usesInternet: true,
  },
  /** Files that run many checks, sandboxes or programs. */
  integration: {
    patterns: [
      'verify/honesty/test-changes',
      'session/{crash,full-disk}',
      'draft/{uncommitted/*,replica/git/git-history}',
      'verify/outcome/gaps',
      'goal/{everyday,earlier-work,normal-mode,choice-of-check,checking}',
      'verify/{verdicts,staleness,check/network}',
      'draft/replica/**',
      'memory/{experiment,insights}',
      'draft/{work/task-work,review/nothing-lost,changes/interleaving,thread/file-thread}',
      'agents/{compare,winner}',
      'protocol/watches',
      'guard/check-output',
      'exec/{sandbox,network}/*',
      'tools/process',
    ],
    jobs: cores + 1,
    timeout: 120_000,
    hasEmptyHome: true,
    isBundled: true,
    reporter: 'dot',
  },
  unit: {
    patterns: ['{loop/delivery,verify/hard-coded/find}', '{model,scripts}/**', '!(host|fixtures)/**', '*'],
    hasEmptyHome: true,
    jobs: cores + 1,
    timeout: 60_000,
    isBundled: true,
    reporter: 'dot',
  },
};
