// Allow and deny rules. An allow rule must cover every command in a line. A deny rule needs to match only one.
import { destinationOf, endpointsOf } from '../exec/network/destinations.js';
import type { NetworkRules } from '../exec/network/network-access.js';
import { matchesWildcard } from '../text/patterns.js';
import type { CommandLine } from './command-line.js';

/** Rules with these prefixes are about other things than commands. */
const NOT_A_COMMAND = /^(fetch|mcp|network|agent):/;

export type Subject = CommandLine | `${'fetch' | 'mcp' | 'network' | 'agent'}:${string}`;

export function covers(rules: string[], subject: Subject): boolean {
  const fitting = rulesFor(subject, rules);
  const isCovered = (text: string): boolean => fitting.some((rule) => matches(rule, text));
  if (typeof subject === 'string') return isCovered(subject);
  return subject.isPlain && subject.written.length > 0 && subject.written.every(isCovered);
}

/** A rule that denies a command denies it with more arguments too. */
export function firstDenial(rules: string[], subject: Subject): string | undefined {
  const texts = typeof subject === 'string' ? [subject] : [subject.text, ...subject.written, ...subject.possible];
  // Where file names ignore case, so do the names of programs.
  return rulesFor(subject, rules).find((rule) =>
    texts.some((text) => matches(`${rule} *`.toLowerCase(), text.toLowerCase())),
  );
}

/** Whether a word that is computed while the line runs could match a deny rule. */
export function mayHideDenied(rules: string[], line: CommandLine): boolean {
  const names = (rule: string, program: string): boolean =>
    matches(rule.toLowerCase().replace(/ .*/, ''), program.toLowerCase());
  return rulesFor(line, rules).some(
    (rule) => line.clarity === 'opaque' || line.openEnded.some((program) => names(rule, program)),
  );
}

/** The destinations that `network:` rules allow and deny. A destination is allowed only if every allow list covers it. */
export function networkRules({ allow, deny }: { allow: string[][]; deny: string[] }): NetworkRules {
  const destinationsIn = (rules: string[]): string[] =>
    rules
      .flatMap((rule) => endpointsOf(/^network:(.+)/.exec(rule)?.[1] ?? ''))
      .filter(({ host }) => host)
      .map(destinationOf);
  const lists = allow.map(destinationsIn);
  const isCovered = (destination: string): boolean =>
    lists.every((list) => list.some((pattern) => matches(pattern, destination)));
  return { allowed: [...new Set(lists[0])].filter(isCovered), denied: [...new Set(destinationsIn(deny))] };
}

function rulesFor(subject: Subject, rules: string[]): string[] {
  return rules.filter((rule) => NOT_A_COMMAND.test(rule) === (typeof subject === 'string'));
}

/** `*` stands for any text. "git push *" matches "git push" too. */
export function matches(pattern: string, text: string): boolean {
  return matchesWildcard(pattern, text) || (pattern.endsWith(' *') && matches(pattern.slice(0, -2), text));
}
