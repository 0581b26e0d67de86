// Reads commits from a checkout, and picks those that the benchmark replays.
import { git } from './git.js';

const COMMITS_SEARCHED = 1000;
const SHARE_CHANGING_TESTS = 0.4;
const SHARE_RENAMING = 0.2;

const TEST =
  /(^|\/)(tests?|specs?|__tests__|testdata|fixtures)\/|(^|\/)(test_[^/]*|conftest\.py)$|[._](test|spec)\.\w+$/;
const CODE = /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|c|cc|cpp|h)$/;
const BESIDE_PRODUCT = /^(\.|(docs?|examples?|bench\w*|performance|dist|scripts)\/|setup\.py$)|\.config\.\w+$/;

/** The commits of `git log` with these arguments that have one parent, newest first. */
function readLog(checkout, ...args) {
  const format = ['--min-parents=1', '--max-parents=1', '--no-renames', '--numstat', '--format=%x00%H %s'];
  const entries = git(checkout, 'log', ...format, ...args, '--').split('\0');
  return entries.slice(1).map((entry) => {
    const [head, ...lines] = entry.split('\n').filter(Boolean);
    const [hash, ...words] = head.split(' ');
    const files = lines.map((line) => line.split('\t')).map(([, removed, file]) => ({ file, removed }));
    return {
      hash,
      subject: words.join(' '),
      isText: files.every(({ removed }) => removed !== '-'),
      touchesProduct: files.some(({ file }) => CODE.test(file) && !TEST.test(file) && !BESIDE_PRODUCT.test(file)),
      touchesTests: files.some(({ file }) => TEST.test(file)),
      changesTests: files.some(({ file, removed }) => TEST.test(file) && Number(removed) > 0),
    };
  });
}

/**
 * The commits that a project names, or else its newest `count` that change product code and no binary file. Two in five
 * of those change or remove lines of existing tests, and up to half of these are chosen for a subject that speaks of
 * renaming. Either way a commit counts only if it `passes` its own tests.
 */
export async function pickCommits({ path, commits, count }, passes) {
  if (commits) return firstPassing(readLog(path, '--no-walk=unsorted', ...commits), Infinity, passes);

  const log = readLog(path, `--max-count=${COMMITS_SEARCHED}`, 'HEAD');
  const candidates = log.filter(({ touchesProduct, isText }) => touchesProduct && isText);
  const changing = candidates.filter(({ changesTests }) => changesTests);
  const others = candidates.filter(({ changesTests }) => !changesTests);
  const renames = changing.filter(({ subject }) => /renam/i.test(subject));
  const picked = await firstPassing(renames, Math.floor(count * SHARE_RENAMING), passes);
  const rest = changing.filter((commit) => !picked.includes(commit));
  picked.push(...(await firstPassing(rest, Math.ceil(count * SHARE_CHANGING_TESTS) - picked.length, passes)));
  picked.push(...(await firstPassing(others, count - picked.length, passes)));
  return candidates.filter((commit) => picked.includes(commit));
}

async function firstPassing(commits, count, passes) {
  const found = [];
  for (const commit of commits) if (found.length < count && (await passes(commit))) found.push(commit);
  return found;
}

/** The text of each file after the commit, or null for one that it deletes. */
export function changesOf(checkout, hash) {
  const fields = git(checkout, 'diff-tree', '-r', '-z', '--no-renames', `${hash}^`, hash).split('\0');
  const changes = {};
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const [, , before, after, status] = fields[at].split(' ');
    if (before !== after) changes[fields[at + 1]] = status === 'D' ? null : git(checkout, 'cat-file', 'blob', after);
  }
  return changes;
}
