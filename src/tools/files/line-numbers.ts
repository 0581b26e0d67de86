// `read` puts a number before each line, and small models copy the numbers into what they write.

const NUMBER = /^(\d+)\t/gm;

export function numbered(number: number, line: string): string {
  return `${number}\t${line}`;
}

/** Whether each line starts with a number that is one more than the last. */
export function hasLineNumbers(text: string): boolean {
  if (!/^\d+\t/.test(text)) return false;
  const numbers = [...text.matchAll(NUMBER)].map(([, number]) => Number(number));
  const lines = text.replace(/\n$/, '').split('\n');
  return numbers.length === lines.length && numbers.every((number, index) => number - index === numbers[0]);
}

export function withoutLineNumbers(text: string): string {
  return text.replace(NUMBER, '');
}
