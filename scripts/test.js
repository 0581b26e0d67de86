// Runs all that CI runs, and stops after the first stage that fails.
import { execa } from 'execa';

/** A stage's `beside` steps run one after another while its `main` step runs, and fill the time in which that waits. */
const STAGES = [
  { main: 'node scripts/run-suite.js integration+unit', beside: ['npm run -s typecheck', 'npm run -s package'] },
  { main: 'npm run -s test:headless', beside: ['npm run -s lint'] },
  { main: 'npm run -s test:journeys', beside: ['npm run -s test:host'] },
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

async function runInTurn(steps) {
  for (const step of steps) if (!(await run(step, { isMain: false }))) return false;
  return true;
}

for (const { main, beside } of STAGES) {
  const passed = await Promise.all([run(main, { isMain: true }), runInTurn(beside)]);
  if (!passed.includes(false)) continue;
  process.exitCode = 1;
  break;
}
