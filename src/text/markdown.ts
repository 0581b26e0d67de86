// Quotes text for Markdown. The fence is longer than any run of backticks in the text, so the text cannot end it.

function fenceFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

export function fenced(text: string, language = 'text'): string {
  return `${fenceFor(text, 3)}${language}\n${text}\n${fenceFor(text, 3)}`;
}

export function code(text: string): string {
  const fence = fenceFor(text, 1);
  const space = text.includes('`') ? ' ' : '';
  return `${fence}${space}${text.replace(/\s+/g, ' ')}${space}${fence}`;
}
