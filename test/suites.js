// The mocha suites. A file belongs to the first suite that has a pattern for it, and files start in the order of the
// patterns. Slow ones come first, so that no core waits for them at the end.
//
// A suite that `isIsolated` has an empty home folder, so the developer's git settings stay out and the sandbox has no
// caches to mount. It also has support/bin/npm on its PATH. For `isBundled`, see scripts/bundle-tests.js.
import os from 'node:os';

const cores = os.availableParallelism();

export const SUITES = {
  toolchains: { patterns: ['toolchains/*'], jobs: 1, timeout: 300_000, reporter: 'spec', usesInternet: true },
  /** real-agents/launch.js runs this one, without a network. */
  'real-agents': { patterns: ['real-agents/*'], jobs: 1, timeout: 120_000, reporter: 'spec' },
  journeys: {
    patterns: [
      // These begin with a journey that needs a new window, which every worker begins with.
      'journeys/{first-run,blockers}',
      'journeys/{agents,access,learning,sessions}',
      'journeys/*',
      // These leave no window for a later journey. The first two can still use that of an earlier one.
      'journeys/own-window/{second-window,changes-tree}',
      'journeys/own-window/{two-folders,mentions,no-folder}',
      'journeys/own-window/*',
    ],
    jobs: Math.min(cores, 4),
    timeout: 180_000,
    // A browser on a busy machine can lose a key to a change of focus.
    retries: 1,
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
      'draft/{commands/sharing,index/watched-workspace}',
      'memory/{experiment,insights}',
      'draft/{work/task-work,review/nothing-lost,changes/{interleaving,large-files},thread/file-thread}',
      'agents/{compare,winner}',
      'protocol/watches',
      'guard/check-output',
      'exec/{sandbox,network}/*',
      'tools/process',
      '{languages,web,media,external}/*',
    ],
    jobs: cores + 1,
    timeout: 120_000,
    isIsolated: true,
    isBundled: true,
    reporter: 'dot',
  },
  unit: {
    patterns: ['{loop/delivery,verify/hard-coded/find}', '{model,scripts}/**', '!(host|windows|fixtures)/**', '*'],
    isIsolated: true,
    jobs: cores + 1,
    timeout: 60_000,
    isBundled: true,
    reporter: 'dot',
  },
};
