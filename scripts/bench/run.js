// Runs the benchmarks that are named, by default all.
import { printReport } from './report.js';

const ALL = ['editor', 'draft', 'edits', 'search'];
const named = process.argv.slice(2);
if (named.some((name) => !ALL.includes(name))) throw new Error(`The benchmarks are: ${ALL.join(', ')}.`);
for (const name of named.length > 0 ? named : ALL) await import(`./${name}.js`);
printReport();
