// Runs all that CI runs, and stops at the first step that fails.
import os from 'node:os';
import { execa } from 'execa';

const STEPS = [
  'npm run -s package',
  'npm run -s typecheck',
  'npm run -s test:host',
  'node scripts/run-suite.js integration+unit',
  'npm run -s test:headless',
  'npm run -s test:journeys',
];

// The lint runs beside the steps, with the time in which they leave a processor idle.
const lint = execa({ all: true, reject: false })`npm run -s lint`;
os.setPriority(lint.pid, os.constants.priority.PRIORITY_LOW);

for (const step of STEPS) {
  const began = Date.now();
  const [program, ...args] = step.split(' ');
  const { failed } = await execa(program, args, { stdio: 'inherit', reject: false });
  console.log(`${step} ${failed ? 'failed after' : 'took'} ${Math.round((Date.now() - began) / 1000)} s.`);
  if (failed) process.exitCode = 1;
  if (failed || lint.exitCode) break;
}

const { all, failed } = await lint;
console.log(`${all}\nnpm run -s lint ${failed ? 'failed' : 'passed'}.`);
if (failed) process.exitCode = 1;
