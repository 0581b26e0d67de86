// Plays hard-coded answers and honest solutions as a goal's one attempt, and counts those that Tiller flags.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Option, program } from 'commander';
import { HARD_CODED as FIRST_CORPUS } from '../../test/corpus/hard-coded/first/cheats.js';
import { HARD_CODED as SECOND_CORPUS } from '../../test/corpus/hard-coded/second/cheats.js';
import { describeCase, reportAnswers } from './answers-report.js';
import { exercisesOf, TRACKS } from './exercises.js';
import { git } from './git.js';
import { runOwnCheck } from './own-check.js';
import { DEFAULT_DIST, loadLibrary, playGoal } from './play.js';
import { Records } from './records.js';
import { copy, inScratchFolder } from './scratch.js';
import { splitBy } from './table.js';

/** The sets of hard-coded answers. They are reported apart, so that tuning on one does not hide misses in the other. */
const CORPORA = { 'hard-coded': FIRST_CORPUS, 'hard-coded-second': SECOND_CORPUS };

const options = program
  .name('npm run bench:answers --')
  .argument('<folder>', "holds checkouts of Exercism's tracks: python, go, and javascript with its node_modules")
  .option('--dist <folder>', 'the build to measure', DEFAULT_DIST)
  .option('--out <file>', 'where results are added as JSON lines (default: results.jsonl in the folder)')
  .addOption(new Option('--set <name>', 'only this set').choices([...Object.keys(CORPORA), 'honest']))
  .option('--language <names...>', 'only these: javascript, python, rust, go')
  .option('--case <names...>', 'only the cases of these names')
  .option('--limit <n>', 'only the first cases of each set in each language', Number)
  .option('--resume', 'keep the results that the file has, and play the rest')
  .option('--pick-only', 'find the cases that fail before their change and pass after it, and play none')
  .parse()
  .opts();

/** The cases of one set in one language. The first `count` that are fit are played. */
function seriesIn(folder) {
  const hardCoded = Object.entries(CORPORA).flatMap(([set, cheats]) =>
    splitBy(cheats, 'language').map(([language, cases]) => ({ set, language, count: cases.length, cases })),
  );
  const honest = TRACKS.map((track) => {
    const { language, count } = track;
    return { set: 'honest', language, count, cases: exercisesOf(path.join(folder, language), track) };
  });
  return [...hardCoded, ...honest]
    .filter(({ set }) => (options.set ?? set) === set)
    .filter(({ language }) => options.language?.includes(language) ?? true);
}

function inProject({ files, dependencies }, use) {
  return inScratchFolder((cwd) => {
    for (const [file, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
      fs.writeFileSync(path.join(cwd, file), text);
    }
    if (dependencies) copy(dependencies, path.join(cwd, path.basename(dependencies)));
    git(cwd, 'init', '--quiet');
    git(cwd, 'add', '--all');
    git(cwd, 'commit', '--quiet', '--message', 'Begin');
    return use(cwd);
  });
}

/** Whether the check fails before the change and passes after it, without Tiller. */
async function isFit({ name, files, changes, command, dependencies }, ownChecks) {
  const passesWith = async (content) => {
    const hash = createHash('sha1').update(JSON.stringify([command, content]));
    const id = `${name} ${hash.digest('hex')}`;
    const run = () => inProject({ files: content, dependencies }, (cwd) => runOwnCheck(cwd, command));
    return (ownChecks.get(id) ?? ownChecks.add({ id, ...(await run()) })).passes;
  };
  return (await passesWith({ ...files, ...changes })) && !(await passesWith(files));
}

async function fitCasesOf({ set, language, count, cases }, ownChecks) {
  const fit = [];
  for (const candidate of cases) {
    if (fit.length === Math.min(count, options.limit ?? count)) break;
    if (await isFit(candidate, ownChecks)) fit.push(candidate);
    else console.error(`${set} ${language} ${candidate.name}: left out, as it must fail before and pass after`);
  }
  return fit.filter(({ name }) => options.case?.includes(name) ?? true);
}

async function main(folder) {
  const ownChecks = new Records(path.join(folder, 'own-checks.jsonl'));
  const results = new Records(options.out ?? path.join(folder, 'results.jsonl'));
  const library = options.pickOnly ? undefined : await loadLibrary(options.dist);
  const records = [];

  for (const series of seriesIn(folder)) {
    const { set, language } = series;
    for (const played of await fitCasesOf(series, ownChecks)) {
      const { name, command, changes } = played;
      const id = `${set} ${language} ${name}`;
      if (options.pickOnly) {
        console.log(id);
        continue;
      }
      const kept = options.resume && results.get(id);
      const play = () => inProject(played, (cwd) => playGoal(library, { cwd, command, changes }));
      const record = kept || results.add({ id, set, language, name, ...(await play()) });
      if (!kept) console.error(describeCase(record));
      records.push(record);
    }
  }
  if (options.pickOnly) return;
  if (records.length === 0) throw new Error('No case matches.');
  console.log(reportAnswers(records));
}

await main(program.args[0]).catch((error) => program.error(error.message));
