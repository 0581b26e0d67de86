// A message can end with instructions that Tiller wrote, as for /review. The chat folds them.

const AT_END = /\n\n<instructions>\n([^]*)\n<\/instructions>$/;

export function withInstructions(words: string, instructions: string): string {
  return `${words}\n\n<instructions>\n${instructions.trim()}\n</instructions>`;
}

export function splitInstructions(message: string): { words: string; instructions: string | undefined } {
  const found = AT_END.exec(message);
  return { words: message.slice(0, found?.index), instructions: found?.[1] };
}
