// Which values are secret-like. Redacting an ordinary word would garble every file that has it, so most are not.

const MIN_LENGTH = 8;
const MAX_LINE = 8192;

const SECRET_WORD =
  /^(\w*(passwords?|passwd|secrets?|token|apikeys?)|(db|pg|smtp|mail|admin|root|user|key|store)?(pass|pwd?)|passphrase|mnemonic|credentials?|salt|pepper|pat|dsn)$/;
/** A name with one of these endings describes a secret, and does not hold it. */
const DESCRIBING =
  /^(header|ur[il]|endpoint|name|id|type|mode|file|path|dir|prefix|field|length|size|limit|count|expiry|expiration|in|ttl|lifetime|timeout|ms|seconds|minutes|days|issuer|audience|scopes?|algorithm|hasher|provider|store|helper|enabled|host|region|version|model|bucket|user|username|database)$/;
/** PASSWORD_DATABASE is the password of the database. */
const OWNER = /^(bucket|user|database)$/;
const VARIANT = /^(v?\d+|old|new|dev|test|live|prod|production|development|local|staging|sandbox|backup)$/;
const ORDINARY_KEY =
  /^(partition|sort|hash|range|primary|foreign|cache|config|storage|routing|public|publishable|site)$/;

const PLACEHOLDER =
  /^(.{0,2}|true|false|yes|off|none|null|x-oauth-basic|password|postgres|postgresql|changeme|change[_-]me|localhost|development|production|undefined|required|optional|disabled|your[_-].*|<.*>|x+|\*+)$/i;
const REFERENCE = /^(Bearer )?\$(\{.*\}|[A-Z\d_]+)$/;
const FILE_PATH = /^(~|\.\.?|\/[\w.-]+)\/[\w./ -]*$/;

const PAIR = /([\w.-]{1,100})["']?\s*[:=]\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|`([^`]*)`|(.*))/g;
const LONG_PAIR = /^(?:export )?(\w+)=(["'`])([^"'`\r\n]*[\r\n][^]{0,8192}?)\2/gm;
/** Unlike `PAIR`, this finds several settings on one line, as in `//host/:_authToken=…` and `set -x TOKEN …`. */
const SETTING =
  /(?<![\w.-])(?=([\w.-]{1,100})(?:["']?\s*[:=]\s*|(?<=^(?:set -\w+|setenv) \w+) |(?<=")\s+)(?:(["'])(.*?)\2|([^\s"',;]+)))/g;
const XML_SETTING = /<(?:password|passphrase)>([^<]+)<|key="\w*Password"\s+value="([^"]+)"/gi;
/** Passwords known by their position: in a URL, a connection string, .pgpass, .netrc, a header or Bundler's settings. */
const PASSWORD_PLACES = [
  /:\/\/[^\s:/@]*:([^\s/]+)@/g,
  /[;?&]\s*(?:password|pwd|\w*(?:secret|token|key))=([^;&"']+)/gi,
  /[\w.-]:([^\s:/][^\s]*)@(?:tcp|unix)\(/g,
  /^[^\s:]+:(?:\d+|\*):[^:]+:[^:]+:(\S+)$/g,
  /^(?:(?:machine|default|login) .* )?password +([^\s=:]\S*)/g,
  /\bBearer ([\w.~+/=-]+)/g,
  /\bAuthorization: *(?:basic|bearer|token) +([\w.~+/=-]+)/gi,
  /^BUNDLE_\w+: *"?[^\s:"/]+:([^\s"/]+)/g,
  // A token in the place of the user's name.
  /\bhttps?:\/\/([\w.~%+=-]{20,}|(?=[\w-]*\d)[\w-]{12,})(?::(?:x-oauth-basic)?)?@/g,
];

/** In a secret file of any format: values under a secret's name, passwords in their places, and whatever looks random. */
export function secretsInText(text: string): string[] {
  return secretsOfAnyLengthIn(text).filter(isLongEnough);
}

/** A short password cannot be redacted wherever it turns up, but its place in its own file can hold a stand-in. */
export function secretsOfAnyLengthIn(text: string): string[] {
  const lines = linesOf(text.replace(/-----BEGIN (CERTIFICATE|(RSA )?PUBLIC KEY)-----[^-]*/g, ''))
    // A setting that is commented out may hold a secret still.
    .map((line) =>
      line.replace(/^#\s*(?=\w+=)|^#.*?\b(?=\w*(?:password|token|secret|key)\w* *[:=] *\S*[^a-z\s.,]\S*$)/i, ''),
    )
    .filter((line) => !/^(#|\/\/)/.test(line));
  const found = lines.flatMap((line) => {
    if (/^[A-Za-z\d+/]{20,}={0,2}$/.test(line)) return [line];
    const pairs = pairsIn(line);
    return [
      ...pairs
        .filter((pair) => isSecret(pair) || looksLikePassword(pair))
        .flatMap(({ value }) => [value, ...value.split('\\n')]),
      ...(pairs.length > 0 ? pairs.map(({ value }) => value) : [line]).flatMap(randomWordsIn),
      ...passwordsIn(line),
    ];
  });
  const long = [...text.matchAll(LONG_PAIR)].flatMap(([, name = '', , value = '']) =>
    isSecret({ name, value }) ? linesOf(value) : [],
  );
  return [...found, ...long].filter(isWorthHiding);
}

/** In a program, `token = options.token` is no secret. Only a quoted value that is more than a word can be a secret. */
export function secretsInCode(text: string): string[] {
  const quoted = linesOf(text).flatMap((line) => pairsIn(line).filter(({ isQuoted }) => isQuoted));
  return quoted
    .flatMap((pair) => [
      ...(isSecret(pair) && /[^a-z]/i.test(pair.value) ? [pair.value] : []),
      ...passwordsIn(pair.value),
    ])
    .filter((value) => isLongEnough(value) && isWorthHiding(value));
}

/** Finds secrets of any length. Looking random is not enough, since many unrelated variables do. */
export function secretsInVariable(name: string, value: string): string[] {
  return [...(name !== 'PWD' && isSecret({ name, value }) ? [value] : []), ...passwordsIn(value)].filter(isWorthHiding);
}

/** In a tool's own settings, such as .npmrc or .gitconfig, where what looks random is mostly an id. */
export function secretsInSettings(text: string): string[] {
  const found = linesOf(text).flatMap((line) => [
    ...[...line.matchAll(SETTING)].flatMap(([, name = '', , quoted, bare]) => {
      const value = quoted ?? bare ?? '';
      return isSecret({ name, value }) && !value.includes('$(') && !/^\$\w+$/.test(value) ? [value] : [];
    }),
    ...[...line.matchAll(XML_SETTING)].map(([, element, attribute]) => element ?? attribute ?? ''),
    ...passwordsIn(line),
  ]);
  return found.filter((value) => isLongEnough(value) && isWorthHiding(value));
}

/** In a shell's profile, only a line that sets an environment variable can hold a secret. The rest is code. */
export function secretsInProfile(text: string): string[] {
  const settings = linesOf(text).filter((line) => /^#?\s*(export |set -\w+ |setenv |[A-Z\d_]+=)/.test(line));
  return secretsInSettings(settings.map((line) => line.replace(/^#\s*/, '')).join('\n'));
}

export function isLongEnough(value: string): boolean {
  return value.length >= MIN_LENGTH;
}

function linesOf(text: string): string[] {
  return text.split(/[\r\n]+/).map((line) => line.slice(0, MAX_LINE).trim());
}

function pairsIn(line: string): { name: string; value: string; isQuoted: boolean }[] {
  return [...line.matchAll(PAIR)].map(([, name = '', double, single, backticked, bare]) => ({
    name,
    value: double ?? single ?? backticked ?? bare?.replace(/^["'`]|\s+#.*|,$/g, '') ?? '',
    isQuoted: bare === undefined,
  }));
}

function isSecret({ name, value }: { name: string; value: string }): boolean {
  // Of an address, only the password is secret, and a program must still be able to parse the rest.
  if (/^\w[\w+]*:\/\/|@(tcp|unix)\(/.test(value) && passwordsIn(value).length > 0) return false;
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .split(/[_.-]+/)
    .filter((word) => !VARIANT.test(word));
  const [last = '', before] = words.toReversed();
  if (last === 'key' || last === 'keys') return before === undefined ? name === 'KEY' : !ORDINARY_KEY.test(before);
  if (last === 'auth' || (last === 'ident' && before === 'auth')) return /[^a-z-]/.test(value);
  // A short value is more likely a setting, as in TOKEN_EXPIRES=15m.
  if (!isLongEnough(value)) return SECRET_WORD.test(last);
  const isOwners = OWNER.test(last) && /(password|passwd|pass|pwd|token)$/.test(before ?? '');
  return words.some((word) => SECRET_WORD.test(word)) && (isOwners || !DESCRIBING.test(last));
}

/** A variable of a secret file may have any name. Few settings mix letters and digits with a sign or with both cases. */
function looksLikePassword({ name, value }: { name: string; value: string }): boolean {
  const isMixed =
    /\d/.test(value) && (/[a-z].*[!#%&*?^~]|[!#%&*?^~].*[a-z]/i.test(value) || /[A-Z].*[a-z]{3}/.test(value));
  const isSetting = DESCRIBING.test(name.toLowerCase().replace(/.*_/, '')) || /[\s/:,@$]/.test(value);
  return /^[A-Z][A-Z\d_]*$/.test(name) && isLongEnough(value) && isMixed && !isSetting;
}

function randomWordsIn(text: string): string[] {
  return text.split(/[^\w+-]+/).filter((word) => word.split(/[_+-]/).some(isRandom));
}

/** A name such as web3shop changes between letters and digits once or twice, and has few capitals. */
function isRandom(run: string): boolean {
  const stretches = run.match(/\d+|\D+/g)?.length ?? 0;
  const capitals = run.replace(/[^A-Z]/g, '').length / run.length;
  if (run.length < 20) return isLongEnough(run) && stretches >= 5;
  return stretches >= 3 || (capitals > 0.3 && capitals < 0.8);
}

function passwordsIn(text: string): string[] {
  return PASSWORD_PLACES.flatMap((place) => [...text.matchAll(place)].map(([, password = '']) => password));
}

function isWorthHiding(value: string): boolean {
  const isPath = FILE_PATH.test(value) && randomWordsIn(value).length === 0;
  return !PLACEHOLDER.test(value) && !REFERENCE.test(value) && !isPath && !value.startsWith('-----');
}
