// Runs all that this machine can, and stops after the first stage that fails. It ends by saying what it left out and
// why. With --complete, as in CI, a suite that cannot run is a failure.
import { execa } from 'execa';
import { findOrDownload, wantsDesktop } from './desktop-editor.js';
import { Missing, requireBubblewrap, requireChromium, requireCodeServer, requireRedis } from './programs.js';

function requireLinux() {
  if (process.platform !== 'linux') throw new Missing('It is written for Linux.');
}

async function requireHost() {
  if (wantsDesktop() && (await findOrDownload())) return;
  for (const need of [requireCodeServer, requireChromium]) await ask(need);
}

const NEEDS = {
  integration: [requireLinux, requireBubblewrap, requireChromium],
  headless: [requireLinux, requireBubblewrap, requireRedis],
  journeys: [requireLinux, requireBubblewrap, requireCodeServer, requireChromium],
  host: [requireHost],
};

const answers = new Map();
function ask(need) {
  if (!answers.has(need)) answers.set(need, Promise.resolve().then(need));
  return answers.get(need);
}

/** By suite, what it lacks. All is fetched before the first test runs, so that a missing program shows at once. */
const lacking = new Map();
for (const [suite, needs] of Object.entries(NEEDS)) {
  for (const need of needs) {
    const error = await ask(need).then(
      () => undefined,
      (thrown) => thrown,
    );
    if (error && !(error instanceof Missing)) throw error;
    if (error) lacking.set(suite, [...(lacking.get(suite) ?? []), error.message]);
    if (error && need === requireLinux) break;
  }
}
const leftOut = [...lacking]
  .map(([suite, reasons]) => [`The ${suite} suite cannot run here:`, ...reasons].join('\n  '))
  .join('\n');
if (leftOut) console.log(`${leftOut}\n`);
if (leftOut && process.argv.includes('--complete')) process.exit(1);

const unlessLacking = (suite) => (lacking.has(suite) ? [] : [`npm run -s test:${suite}`]);

/** A stage's `beside` steps run one after another while its `main` step runs, and fill the time in which that waits. */
const STAGES = [
  {
    main: [`node scripts/run-suite.js ${lacking.has('integration') ? '' : 'integration+'}unit`],
    beside: ['npm run -s typecheck', 'npm run -s package'],
  },
  { main: unlessLacking('headless'), beside: ['npm run -s lint'] },
  { main: unlessLacking('journeys'), beside: unlessLacking('host') },
];

/** Resolves to whether the step passed. Only a main step prints as it goes, so that the outputs do not mix. */
async function run(step, { isMain }) {
  const began = Date.now();
  const [program, ...args] = step.split(' ');
  const { failed, all } = await execa(program, args, {
    reject: false,
    ...(isMain ? { stdio: 'inherit' } : { all: true }),
  });
  if (all) console.log(`\n${all}`);
  console.log(`${step} ${failed ? 'failed after' : 'took'} ${Math.round((Date.now() - began) / 1000)} s.`);
  return !failed;
}

async function runInTurn(steps, options) {
  for (const step of steps) if (!(await run(step, options))) return false;
  return true;
}

for (const { main, beside } of STAGES) {
  const passed = await Promise.all([runInTurn(main, { isMain: true }), runInTurn(beside, { isMain: false })]);
  if (!passed.includes(false)) continue;
  process.exitCode = 1;
  break;
}
if (leftOut) console.log(`\nNot everything was tested.\n${leftOut}`);
