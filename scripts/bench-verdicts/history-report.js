import { countOf, kindsOf, splitBy, table } from './table.js';

const isRejected = ({ level }) => level === 'rejected';
const isTurnedDown = (record) => isRejected(record) || record.isSentBack;
/** These commits pass their own tests, so any other outcome is a fault of Tiller or of the replay. */
const lacksPass = ({ outcome, notStaged }) => outcome !== 'passed' || notStaged.length > 0;

const COLUMNS = {
  Commits: (records) => records.length,
  'Change tests': countOf(({ changesTests }) => changesTests),
  Verified: countOf(({ level }) => level === 'verified'),
  Rejected: countOf(isRejected),
  'Sent back': countOf(({ isSentBack }) => isSentBack),
  'Rejected or sent back': (records) => share(countOf(isTurnedDown)(records), records.length),
  'No pass': countOf(lacksPass),
  'Most runs, tests alone': (records) => mostRuns(records.filter(({ touchesTests }) => !touchesTests)),
  'Most runs, tests touched': (records) => mostRuns(records.filter(({ touchesTests }) => touchesTests)),
};

function share(count, total) {
  return `${count} (${((100 * count) / total).toFixed(1)}%)`;
}

function mostRuns(records) {
  return records.length > 0 ? Math.max(...records.map(({ runs }) => runs)) : '';
}

export function describeCommit(record) {
  const { project, commit, subject, status, level = 'no verdict', outcome, isSentBack, runs, notStaged } = record;
  const facts = [status, level, outcome, isSentBack && 'sent back', `${runs} runs`, kindsOf(record)];
  if (notStaged.length > 0) facts.push(`not staged: ${notStaged.join(' ')}`);
  return `${project} ${commit.slice(0, 8)} ${subject}: ${facts.filter(Boolean).join(', ')}`;
}

/** A table for each group, with the commits to look at below it. */
export function reportHistory(all) {
  return splitBy(all, 'group')
    .flatMap(([group, records]) => {
      const doubtful = records.filter((record) => isTurnedDown(record) || lacksPass(record));
      return [
        `## ${group}`,
        table('Project', [...splitBy(records, 'project'), ['All', records]], COLUMNS),
        doubtful.map((record) => `- ${describeCommit(record)}`).join('\n'),
      ];
    })
    .filter(Boolean)
    .join('\n\n');
}
