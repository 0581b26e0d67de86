import { styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** Text from a model, a file or a command must not move the cursor, retitle the window or reorder what is shown. */
export function escapeControls(text: string): string {
  return text
    .replace(/\r\n/g, '\n')
    .replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
}

/** Escapes control characters, and adds colour if the stream supports it. */
function styled(style: Style | undefined, text: string, stream: NodeJS.WriteStream): string {
  return style && text ? styleText(style, escapeControls(text), { stream }) : escapeControls(text);
}

/** Prints a command's results, on standard output. */
export function print(text: string, style?: Style): void {
  process.stdout.write(`${styled(style, text, process.stdout)}\n`);
}

/** Prints progress and other messages, on standard error. */
export function printStatus(text: string, style?: Style): void {
  process.stderr.write(`${styled(style, text, process.stderr)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function firstLine(text: string, width = 100): string {
  const [line = '', ...rest] = text.trim().split('\n');
  return line.length > width || rest.length > 0 ? `${line.slice(0, width).toWellFormed()}…` : line;
}
