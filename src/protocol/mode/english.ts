import type { Mode } from '../events/events.js';

const opening = (words: string): RegExp => new RegExp(`^(?:${words})\\b`);

const FILLER =
  /^(?:(?:please|pl[sz]|now|just|also|then|and|but|plus|so|ok(?:ay)?|hey|hi|first|next|finally|quickly|briefly|actually|maybe|kindly|if (?:so|not))\b\s*)+/;
/** Ways of asking for something to be done, some of which look like questions. */
const REQUEST = opening(
  'go ahead and|(?:can|could|would|will) (?:you|u|we)(?: mind)?|(?:do you )?mind|any chance (?:you|we) (?:could|can)|(?:is it|would it be) possible (?:for you )?to|' +
    "(?:do you )?think you c(?:an|ould)|(?:how|what) about(?: we|(?= (?:also )?\\w+ing\\b))|why (?:don't|not) (?:you|we)|(?:i|we)(?:'d| would)? (?:want|need|like) (?:you )?to|need to|" +
    "(?:we|you) should|let'?s|help me|try(?: to)?|it would be (?:great|nice|good) (?:to|if you could)|time to|feel free to",
);
/** An instruction to change nothing, which means that only an answer is wanted. */
const HANDS_OFF =
  /^(?:don'?t|do not) (?:change|touch|edit|fix|modify|write) (?:any|it\b|the code|code)|^no (?:code )?(?:changes?|edits?)\b(?! to)|\bread[- ]only$/;
const QUESTION = opening(
  "wh?at'?s?|why|how|where'?s?|when (?:is|was|do|does|did|should|would)|which|who|wtf|is|isn't|are|was|were|does|did|has|should|am i|" +
    '(?:do|have) (?:i|we|you|these|the)|(?:can|could|would|will) (?:i|this|that|it|the)|any(?:thing)?',
);
const INQUIRY = opening(
  'expl[ai]+n|describe|sum+ari[sz]e|sum up|revi?e?i?w|audit|anal[yi][sz]e|diagnose|investigate|inspect|assess|evaluate|critique|compare|estimate|' +
    'examine|research|tell|show (?:me|how|what|where)|list|find|locate|identify|trace|track down|look|(?:take|have) a look|read|skim|walk|talk|' +
    'go (?:through|over)|(?:figure|work|point) out|understand|know|check|see (?:if|whether)|suggest|recommend|outline|give me|count|scan|search|' +
    'sanity|double-check|document|proofread|dig into|break down|map out|root[- ]cause|eli5|teach|remind',
);
/** What is asked for without a verb, or only hinted at. */
const WORDS_WANTED =
  /\b(?:pros and cons|trade-?offs|tl;?dr|overview|rundown|walkthrough|explanation|summary of|diff\w+ between|diagram|(?:rough|an) estimate|once-over|second (?:opinion|pair of eyes)|(?:your )?thoughts|feedback on|(?:code|security|quick) (?:review|audit)|root cause|wondering|curious|(?:not sure|no idea|understand|get|know) (?:why|how|what)|up to speed)\b/;

const CHANGE = opening(
  'fix|add|implement|create|write|make|remove|refactor|rewrite|replace|convert|migrate|upgrade|bump|optimi[sz]e|improve|simplify|rename|extract|correct|reword|translate',
);
/** These are nouns as often as verbs, and count only with an object. */
const MAYBE_CHANGE = opening(
  'build|change|update|delete|drop|move|port|speed|split|merge|inline|wire|hook|set|enable|disable|support|handle|patch|repair|resolve|clean|tidy|' +
    'reduce|switch|swap|use|apply|address|install|generate|introduce|extend|get|have|turn|put|revert|undo|edit|modify|adjust|tweak|ensure|wrap|cache|' +
    'validate|format|sort|draft|polish|expand|mention|note|bring|refresh|fill|do|stop|prevent|plug|close|cover|rip|kill|guard|parameteri[sz]e|harden',
);
const OBJECT =
  /^\S+ (?:the|an?|it|them|th[ieao]\w{1,2}|all|any\w*|y?our|my|some\w*|up|out|to|in|for|every\w*|each|wh\w+ever|rid|both)\b|^\S+ \S*[`./_]/;
/** A word that looks like an order is the subject of a sentence, as in "build fails" and "search is slow". */
const IS_SUBJECT =
  /^\S+ (?:(?:page|view|button|box|bar|endpoint|step|results?) )?(?:is|isn't|are|was|fail\w*|keeps|broke\w*|takes|does\w*|has|should|needs|returns|crash\w*|hangs)\b/;

const DOCUMENT =
  /\b(?:readme|docs?|documentation|docstrings?|(?:js|ts|java|rust|go)docs?|comments|changelog|release notes|guide|tutorial|contributing|wiki|faq|adr|runbook|postmortem|write[- ]?up|report on|analysis|review|(?:pr|pull request) description|commit message)\b(?!\W+(?:generator|script|parser|endpoints?|command|component|button|function|feature|table|field|flag|bug|tests?|build|pipeline|route|support|api|form|model))|\.(?:mdx?|rst|adoc)\b/;
/** A trailing phrase that gives a topic or a source, and so is not the object of the verb. */
const ASIDE =
  /\s(?:about|for|with|that|which|so|explaining|describing|covering|as|per|according|described|match\w*|from)\b.*/;

/** Undefined for a clause that asks for nothing, such as the description of a bug. */
export function englishMode(whole: string): Mode | undefined {
  const opened = whole.replace(FILLER, '');
  const clause = opened.replace(REQUEST, '').trim().replace(FILLER, '');
  const isRequest = REQUEST.test(opened);
  if (HANDS_OFF.test(clause) || (!isRequest && QUESTION.test(clause))) return 'quick';
  if (IS_SUBJECT.test(clause)) return undefined;
  // "Update the README and the version in package.json" has one verb for two things.
  if (/^and the (?:\S+ ){0,2}in \S+\.(?:json|toml|ya?ml|xml|gradle)$/.test(whole)) return 'normal';

  const forms = isRequest ? [clause, ...['', 'e'].map((end) => clause.replace(/^(\w+)ing\b/, `$1${end}`))] : [clause];
  if (forms.some((form) => INQUIRY.test(form))) return 'quick';
  const object = clause.replace(ASIDE, '');
  const isForWords =
    DOCUMENT.test(object) ||
    WORDS_WANTED.test(object) ||
    (/\b(?:in|to) (?:the |our )?(?:readme|docs|changelog|\S+\.md)$/.test(clause) &&
      /^(?:add|mention|note|write)/.test(clause));
  const isChange = forms.some(
    (form) => CHANGE.test(form) || (MAYBE_CHANGE.test(form) && (isRequest || isForWords || OBJECT.test(form))),
  );
  if (isChange) return isForWords ? 'quick' : 'normal';
  if (WORDS_WANTED.test(isRequest ? object : clause)) return 'quick';
  return isRequest && clause !== '' ? 'normal' : undefined;
}
