// The parts of a test's name that can differ between two runs of that test.

const DAY = '(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)';
const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)';

/** Values that differ from run to run without any change to the code. */
const VOLATILE = [
  // Temporary paths
  /(?:(?:\/private)?\/(?:tmp|var\/folders|var\/tmp)|\b[A-Z]:\\[^\s'"]{0,200}?\\Temp)[/\\][^\s'"\])]+/,
  // UUIDs, memory addresses and hashes
  /(?<![\da-fA-F])[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}/,
  /\b0x[\da-fA-F]{6,}/,
  /(?<![\da-zA-Z])[\da-fA-F]{8,}(?![\da-zA-Z])/,
  /(?<=@)[\da-f]{6,7}\b/,
  // Dates and times. Go writes a space in a name as an underscore.
  /(?<!\d)(?:\d{4}[-/]\d\d[-/]\d\d|\d\d?[/.]\d\d?[/.]\d{4})T?/,
  new RegExp(`\\b${DAY},? (?:${MONTH} +\\d\\d?|\\d\\d? ${MONTH})`),
  /(?<!\d)\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z|\s[AP]M)?/,
  // Ports
  /(?<=(?:localhost|\d\.\d{1,3}|\]):|[Pp]ort[ _=:]{1,2})\d{4,5}(?!\d)/,
  // Random fractions
  /(?<!\d)\d+\.\d{6,}(?:e-\d+)?/,
];
const ANY_VOLATILE = new RegExp(`(?:${VOLATILE.map(({ source }) => source).join('|')})+`, 'g');

/** A string that holds only a duration, such as '5s', is a value that the test compares. */
const DURATION =
  /(?<![\w.])(?!(?<=["'])[\d.]+ ?[a-zµμ]+["'])(?:\d+[hm] ?)*\d+(?:\.\d+)? ?(?:[nµμum]?s|(?:nano|micro|milli)?sec(?:ond)?s?)\b/g;

/** Values that a title is generated from. */
const QUOTED = /"[^]*"|(?<!\w)'[^]*'(?!\w)|`[^]*`|“[^]*”|\{[^]*\}|\[[^]*\]/g;
const MESSAGE = /(?<=(?:error|exception|message|throws|raises|with|says|reports|warns|prints)): .*/i;
const NUMBER = /(?<![\w.])-?\d+(?:\.\d+)*(?!\w)/g;
/** A word of letters and digits in no order, as `Math.random().toString(36)` or nanoid gives. */
const RANDOM_WORD = /(?<![\w-])(?=[\w-]{0,40}\d[a-zA-Z])(?=[\w-]{0,40}[a-zA-Z]\d)[\w-]{8,}/g;

export function withoutVolatile(name: string): string {
  return name.replace(ANY_VOLATILE, '*');
}

/** For messages, in which a duration was measured. In a name it is a parameter, as in "waits 100ms". */
export function withoutDurations(message: string): string {
  return message.replace(DURATION, '*');
}

/** What all cases of one test have in common, as far as a name shows: `accepts *` for `accepts "a"` and `accepts 7`. */
export function shapeOf(name: string): string {
  return name
    .split(' › ')
    .map((part) =>
      withoutVolatile(functionOf(part) ?? part)
        .replace(QUOTED, '*')
        .replace(MESSAGE, ': *')
        .replace(RANDOM_WORD, '*')
        .replace(NUMBER, '*'),
    )
    .join(' › ');
}

/** `test_sum` for `test_sum[1-2]`, `sum(int, int)[2]` or `Sum(a: 1, b: 2)`. */
export function functionOf(title: string): string | undefined {
  return /^([\w.]+)(?:<.*>)?(?:\[.*\]|\(.*[)\]])$/.exec(title)?.[1];
}
