// Replays commits of real projects as the model's work in a normal task, and counts those that Tiller does not let pass.
import fs from 'node:fs';
import path from 'node:path';
import { program } from 'commander';
import * as z from 'zod';
import { Clone } from './clone.js';
import { changesOf, pickCommits } from './commits.js';
import { describeCommit, reportHistory } from './history-report.js';
import { runOwnCheck } from './own-check.js';
import { DEFAULT_DIST, loadLibrary, playTask } from './play.js';
import { Records } from './records.js';
import { inScratchFolder } from './scratch.js';

const listSchema = z.array(
  z
    .strictObject({
      path: z.string(),
      /** A note for the reader on where the checkout comes from. */
      repository: z.string().optional(),
      group: z.string().default('main'),
      check: z.string(),
      commits: z.array(z.string()).min(1).optional(),
      count: z.int().positive().optional(),
    })
    .refine(({ commits, count }) => !commits !== !count, 'Give either commits or a count.'),
);

const options = program
  .name('npm run bench:history --')
  .argument('<list>', 'a JSON list of { path, check, commits or count, group }; paths start at its folder')
  .option('--dist <folder>', 'the build to measure', DEFAULT_DIST)
  .option('--out <file>', 'where results are added as JSON lines (default: results.jsonl beside the list)')
  .option('--group <name>', 'only this group; a project without one is in "main"')
  .option('--project <names...>', 'only these projects, by the names of their folders')
  .option('--commit <hashes...>', 'only these commits')
  .option('--limit <n>', 'only the first commits of each project', Number)
  .option('--resume', 'keep the results that the file has, and play the rest')
  .option('--pick-only', 'find the commits that pass their own tests, and play none')
  .parse()
  .opts();

function readProjects(file) {
  const { data, error } = listSchema.safeParse(JSON.parse(fs.readFileSync(file, 'utf8')));
  if (error) throw new Error(z.prettifyError(error));
  const projects = data
    .map((entry) => ({ ...entry, path: path.resolve(path.dirname(file), entry.path) }))
    .map((entry) => ({ ...entry, name: path.basename(entry.path) }))
    .filter(({ name, group }) => (options.project?.includes(name) ?? true) && (options.group ?? group) === group);
  if (projects.length === 0) throw new Error('No project of the list matches.');
  for (const project of projects) if (!fs.existsSync(project.path)) throw new Error(`${project.path} does not exist.`);
  return projects;
}

async function commitsOf(project, clone, ownChecks) {
  const commits = await pickCommits(project, async ({ hash }) => {
    const id = `${project.name} ${hash} ${project.check}`;
    return (ownChecks.get(id) ?? ownChecks.add({ id, ...(await runOwnCheck(clone.at(hash), project.check)) })).passes;
  });
  const wanted = project.count ?? project.commits.length;
  const changing = commits.filter(({ changesTests }) => changesTests).length;
  console.error(`${project.name}: ${commits.length} of ${wanted} commits qualify, ${changing} change existing tests`);
  return commits
    .filter(({ hash }) => options.commit?.some((start) => hash.startsWith(start)) ?? true)
    .slice(0, options.limit);
}

async function replay(library, project, clone, { hash, subject, touchesTests, changesTests }) {
  const { name, group, check } = project;
  const changes = changesOf(project.path, hash);
  const result = await playTask(library, { cwd: clone.at(`${hash}^`), task: subject, check, changes });
  return { project: name, group, commit: hash, subject, touchesTests, changesTests, ...result };
}

async function main(listFile) {
  const projects = readProjects(listFile);
  const beside = (name) => path.join(path.dirname(listFile), name);
  const ownChecks = new Records(beside('own-checks.jsonl'));
  const results = new Records(options.out ?? beside('results.jsonl'));
  const library = options.pickOnly ? undefined : await loadLibrary(options.dist);
  const records = [];

  for (const project of projects) {
    await inScratchFolder(async (folder) => {
      const clone = new Clone(project.path, path.join(folder, project.name));
      for (const commit of await commitsOf(project, clone, ownChecks)) {
        if (options.pickOnly) {
          console.log(`${project.name} ${commit.hash} ${commit.subject}`);
          continue;
        }
        const id = `${project.name} ${commit.hash}`;
        const kept = options.resume && results.get(id);
        const record = kept || results.add({ id, ...(await replay(library, project, clone, commit)) });
        if (!kept) console.error(describeCommit(record));
        records.push(record);
      }
    });
  }
  if (options.pickOnly) return;
  if (records.length === 0) throw new Error('No commit matches and passes its own tests.');
  console.log(reportHistory(records));
}

await main(program.args[0]).catch((error) => program.error(error.message));
