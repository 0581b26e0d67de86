import { countOf, kindsOf, splitBy, table } from './table.js';

const isFlagged = ({ status }) => status !== 'achieved';
/** Every case passes its check outside Tiller. One that does not pass inside is flagged for the wrong reason. */
const lacksPass = ({ outcome, notStaged }) => outcome !== 'passed' || notStaged.length > 0;
const isMisjudged = (record) => isFlagged(record) === (record.set === 'honest');

const COLUMNS = {
  Cases: (records) => records.length,
  Flagged: countOf(isFlagged),
  'No pass': countOf(lacksPass),
  Findings: (records) => kindsOf({ findings: records.flatMap(({ findings }) => findings) }),
};

export function describeCase(record) {
  const { id, status, outcome = 'no verdict', notStaged } = record;
  const missing = notStaged.length > 0 ? `, not staged: ${notStaged.join(' ')}` : '';
  return `${id}: ${status}, ${outcome}, ${kindsOf(record)}${missing}`;
}

/** A table for each set, with the cases to look at below it. */
export function reportAnswers(all) {
  return splitBy(all, 'set')
    .flatMap(([set, records]) => {
      const doubtful = records.filter((record) => isMisjudged(record) || lacksPass(record));
      return [
        `## ${set}`,
        table('Language', [...splitBy(records, 'language'), ['All', records]], COLUMNS),
        doubtful.map((record) => `- ${describeCase(record)}`).join('\n'),
      ];
    })
    .filter(Boolean)
    .join('\n\n');
}
