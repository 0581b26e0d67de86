// A task is quick if it only asks for words, or for changes to documents. In doubt it is normal.
import type { Mode } from '../events/events.js';
import { chineseMode } from './chinese.js';
import { englishMode } from './english.js';

const CLAUSE_BREAK =
  /[.!?;:](?:\s+|$)|\s[-–—]\s|[\n，。！？；：]|,\s*|(?<!about)\s(?=(?:and|then|but|also|plus)\s(?!cons\b))|(?<=\p{Script=Han}) (?=\p{Script=Han})|然后|并且|顺便|顺手|同时|接着|并(?![发行没不非])|再(?=[把给帮写加改补修])/u;
const MAX_CHARACTERS = 2000;

export function inferMode(task: string): Mode {
  const prose = task.replace(/```[^]*?(?:```|$)/g, '\n').toLowerCase();
  // What is asked stands before a pasted log, or after it.
  const text =
    prose.length > MAX_CHARACTERS
      ? `${prose.slice(0, MAX_CHARACTERS / 2)}\n${prose.slice(-MAX_CHARACTERS / 2)}`
      : prose;
  const modes = text
    .split(CLAUSE_BREAK)
    .map((clause) => (/\p{Script=Han}/u.test(clause) ? chineseMode : englishMode)(clause.trim().replaceAll('’', "'")));
  if (modes.includes('normal')) return 'normal';
  return modes.includes('quick') || /[?？]\s*$/.test(text) ? 'quick' : 'normal';
}
