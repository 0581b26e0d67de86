// For tests of feedback, lessons and A/B tests.
import { readInsights } from '../../src/index.js';
import { broken, CHECK, mend, textOf } from './agents.js';
import { say } from './script.js';
import { openSession } from './session.js';

export const LESSONS = '.tiller/lessons.md';
export const LESSON = 'Mend state.txt with an edit.';

const asksForLessons = (request) => textOf(request).includes('Draw at most three lessons');

/** A session whose model draws `answer` from any feedback. `feedback()` has what each such request held. */
export async function openLearning({ answer = `problem: It guessed.\nlesson: ${LESSON}`, ...options } = {}) {
  const reply = typeof answer === 'function' ? answer : () => say(answer);
  const replyAside = (request) => (asksForLessons(request) ? reply(request) : say('Scripted notes.'));
  const opened = await openSession({ files: broken, server: { replyAside }, ...options });
  return {
    ...opened,
    memory: opened.session.memory,
    ask: (task = 'Do the task.') => opened.session.run(task, { mode: 'quick' }),
    feedback: () => opened.model.sideRequests.filter(asksForLessons).map(({ messages }) => messages.at(-1).content),
  };
}

/** The lessons in a request's latest list of them. */
export function lessonsSentIn(request) {
  const lists = [...textOf(request).matchAll(/Lessons from earlier work.*\n\n((?:- .*\n?)*)/g)];
  return [...(lists.at(-1)?.[1] ?? '').matchAll(/^- (.*)/gm)].map(([, text]) => text);
}

/** A model that mends the check in those attempts for which `succeeds(request, attempt)` holds, counted from 1. */
export const mendingIf = (succeeds) => (request) => {
  if (request.messages.at(-1).role === 'tool') return say('Mended.');
  const attempt = 1 + request.messages.filter(({ role }) => role === 'assistant').length;
  return succeeds(request, attempt) ? mend : say('I am at a loss.');
};

export const pursue = ({ session }, maxAttempts = 1) =>
  session.goal('The state is mended', { command: CHECK, maxAttempts });

export const insightsOf = ({ project: { cwd, home } }) => readInsights({ cwd, home });
