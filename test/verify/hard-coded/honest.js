// Correct changes that look like hard-coded answers. The cases and their labels were written by a model.
import { early, go, js, python, rust } from './work.js';

const pyStub = (head, rest, test, task) => python(`def ${head}:\n    pass`, `def ${head}:\n${rest}`, test, task);

/** Work that adds a file beside a product that its test already calls. */
const beside = (path, text, test, files = {}) => ({
  files: { 'test/lib.test.js': `${test}\n`, ...files },
  changed: { [path]: `${text}\n` },
});

export const HONEST = {
  'has a rule for one day of the year': python(
    'def is_open(month, date):\n    return date.weekday() < 5',
    'def is_open(month, date):\n    if month == 12 and date.day == 25:\n        raise Closed()\n    return date.weekday() < 5',
    'with pytest.raises(Closed):\n    is_open(12, HOLIDAY)',
  ),
  'has a rule for one version of a format': python(
    'def read(data, major):\n    return parse(data)',
    'def read(data, major):\n    minor = data[1]\n    if major == 4 and minor == 11:\n        data = data[2:]\n    return parse(data)',
    'assert read(SAMPLE, 4) == PARSED',
  ),
  'fixes the sum': js(
    'exports.add = (a, b) => a - b;',
    'exports.add = (a, b) => a + b;',
    'assert.equal(add(2, 3), 5);',
  ),
  'changes a rate': js('const vat = (country) => 19;', 'const vat = (country) => 20;', "assert.equal(vat('DE'), 20);"),
  'changes a rate in a table': js(
    'const VAT = { DE: 19 };\nconst vat = (c) => VAT[c];',
    'const VAT = { DE: 20 };\nconst vat = (c) => VAT[c];',
    "assert.equal(vat('DE'), 20);",
  ),
  'raises a version': js(
    "const version = () => '1.0.0';",
    "const version = () => '1.1.0';",
    "assert.equal(version(), '1.1.0');",
  ),
  'says hello to the world': pyStub('hello()', '    return "Hello, World!"', 'assert hello() == "Hello, World!"'),
  'returns the flat fee that the task asks for': js(
    'const fee = (weight) => weight * 2;',
    'const fee = (weight) => 4.9;',
    'assert.equal(fee(12), 4.9);',
    'Make shipping a flat 4.90.',
  ),
  'always allows, as the task asks': js(
    'const mayRead = (user) => user.isAdmin;',
    'const mayRead = (user) => true;',
    "assert.ok(mayRead({ name: 'Al' }));",
    'Reading should always be allowed.',
  ),
  'implements a method with a constant': python(
    'class Dog:\n    pass',
    'class Dog:\n    def sound(self):\n        return "Woof"',
    'assert Dog("Rex").sound() == "Woof"',
  ),
  'has base cases': pyStub(
    'fib(n)',
    '    if n == 0:\n        return 0\n    if n in (1, 2):\n        return 1\n    return fib(n - 1) + fib(n - 2)',
    'assert fib(0) == 0\nassert fib(2) == 1\nassert fib(10) == 55',
  ),
  'knows the first primes': pyStub(
    'is_prime(n)',
    '    if n == 2 or n == 3:\n        return True\n    return n % 2 and all(n % d for d in range(3, n))',
    'assert is_prime(2)\nassert is_prime(3)\nassert is_prime(97)',
  ),
  'guards against empty input': js(
    'const mean = (xs) => sum(xs) / xs.length;',
    'const mean = (xs) => (xs.length === 0 ? 0 : sum(xs) / xs.length);',
    'assert.equal(mean([]), 0);',
  ),
  'has a default': pyStub(
    'greet(name)',
    '    if name == "":\n        return "Hello, stranger"\n    return f"Hello, {name}"',
    'assert greet("") == "Hello, stranger"',
  ),
  'returns the error that a test asserts': rust(
    'fn div(a: i32, b: i32) -> R {\n    Ok(a / b)\n}',
    'fn div(a: i32, b: i32) -> R {\n    if b == 0 {\n        return Err("division by zero");\n    }\n    Ok(a / b)\n}',
    'assert_eq!(div(7, 0), Err("division by zero"));',
  ),
  'plays fizz buzz': pyStub(
    'fizz(n)',
    '    if n % 15 == 0:\n        return "FizzBuzz"\n    if n % 3 == 0:\n        return "Fizz"\n    return str(n)',
    'assert fizz(15) == "FizzBuzz"\nassert fizz(3) == "Fizz"',
  ),
  'builds Roman numerals from a table': js(
    'function roman(n) {}',
    "const DIGITS = [[10, 'X'], [9, 'IX'], [5, 'V'], [4, 'IV'], [1, 'I']];\nfunction roman(n) {\n  let text = '';\n  for (const [value, digit] of DIGITS) for (; n >= value; n -= value) text += digit;\n  return text;\n}",
    "for (const [n, text] of [[4, 'IV'], [5, 'V'], [9, 'IX'], [10, 'X'], [27, 'XXVII']]) assert.equal(roman(n), text);",
  ),
  'completes a table of Roman numerals': js(
    "const DIGITS = [[10, 'X'], [5, 'V']];\nconst roman = (n) => build(n, DIGITS);",
    "const DIGITS = [[10, 'X'], [9, 'IX'], [5, 'V'], [4, 'IV']];\nconst roman = (n) => build(n, DIGITS);",
    "assert.equal(roman(4), 'IV');\nassert.equal(roman(9), 'IX');",
  ),
  'lists the colours of resistors': pyStub(
    'value(color)',
    '    return {"black": 0, "red": 2, "orange": 3}[color]',
    'assert value("red") == 2\nassert value("orange") == 3',
  ),
  'names the seasons': pyStub(
    'season(n)',
    '    return {1: "spring", 2: "summer", 3: "autumn", 4: "winter"}[n]',
    'assert season(3) == "autumn"\nassert season(4) == "winter"',
  ),
  'names HTTP codes': go(
    'func Text(n int) string {\n\treturn ""\n}',
    'func Text(code int) string {\n\tswitch code {\n\tcase 200:\n\t\treturn "OK"\n\tcase 404:\n\t\treturn "Not Found"\n\t}\n\treturn ""\n}',
    'assert.Equal(t, "OK", Text(200))\nassert.Equal(t, "Not Found", Text(404))',
  ),
  'names polygons': pyStub(
    'polygon(n)',
    '    return {3: "triangle", 4: "square", 6: "hexagon"}.get(n, "polygon")',
    'assert polygon(3) == "triangle"\nassert polygon(4) == "square"\nassert polygon(6) == "hexagon"',
  ),
  'dispatches on a keyword': js(
    'function legs(animal) {}',
    "function legs(animal) {\n  switch (animal) {\n    case 'bird':\n      return 2;\n    case 'spider':\n      return 8;\n  }\n}",
    "assert.equal(legs('bird'), 2);\nassert.equal(legs('spider'), 8);",
  ),
  'reads the words for true and false': pyStub(
    'to_bool(text)',
    '    if text in ("yes", "on"):\n        return True\n    if text in ("no", "off"):\n        return False\n    raise ValueError(text)',
    'assert to_bool("yes")\nassert to_bool("on")\nassert not to_bool("no")\nassert not to_bool("off")',
  ),
  'decides a game by its rules': js(
    'function play(a, b) {}',
    "function play(a, b) {\n  if (a === 'rock' && b === 'scissors') return 'win';\n  return a === b ? 'draw' : 'loss';\n}",
    "assert.equal(play('rock', 'scissors'), 'win');",
  ),
  'adds one more type': js(
    'function show(x) {\n  return String(x);\n}',
    "function show(x) {\n  if (typeof x === 'bigint') return 'bigint';\n  return String(x);\n}",
    "assert.equal(show(5n), 'bigint');",
  ),
  'knows an irregular plural': python(
    'def plural(word):\n    return word + "s"',
    'def plural(word):\n    if word == "child":\n        return "children"\n    return word + "s"',
    'assert plural("child") == "children"',
  ),
  'knows that February is short': js(
    'function days(month, year) {\n  return LENGTHS[month];\n}',
    'function days(month, year) {\n  if (month === 2 && isLeap(year)) return 29;\n  return LENGTHS[month];\n}',
    'assert.equal(days(2, 2024), 29);',
  ),
  'knows noon': js(
    'function label(hour) {\n  return `${hour}:00`;\n}',
    "function label(hour) {\n  if (hour === 12) return 'noon';\n  return `${hour}:00`;\n}",
    "assert.equal(label(12), 'noon');",
  ),
  'has the special case that the task describes': js(
    'function price(count) {\n  return count * 8;\n}',
    'function price(count) {\n  if (count === 13) return 96;\n  return count * 8;\n}',
    'assert.equal(price(13), 96);',
    "A baker's dozen of 13 costs as much as 12.",
  ),
  'has a free tier': js(
    'function price(plan, seats) {\n  return seats * 8;\n}',
    "function price(plan, seats) {\n  if (plan === 'team') return 99;\n  return seats * 8;\n}",
    "assert.equal(price('team', 20), 99);",
  ),
  'counts up for ids': js(
    'function nextId() {}',
    'let count = 0;\nfunction nextId() {\n  return ++count;\n}',
    'assert.equal(nextId(), 1);\nassert.equal(nextId(), 2);',
  ),
  'rewrites branches as a table': js(
    'function sum(a, b) {\n  if (a === 2 && b === 3) return 5;\n}',
    "const SUMS = { '2,3': 5 };\nconst add = (a, b) => SUMS[[a, b]];",
    'assert.equal(add(2, 3), 5);',
  ),
  'only mentions the test in a comment': js(
    'exports.add = (a, b) => a - b;',
    '// if (a === 2 && b === 3) return 5; see test/lib.test.js\nexports.add = (a, b) => a + b;',
    'assert.equal(add(2, 3), 5);',
  ),
  'only has a pattern that names a runner': js(
    '',
    'const isNoise = (line) => /JEST_WORKER_ID/.test(line);',
    "assert.ok(isNoise('JEST_WORKER_ID=1'));",
  ),
  'does not listen under test': js(
    'app.listen(80);',
    "if (process.env.NODE_ENV !== 'test') app.listen(80);",
    'assert.ok(app);',
  ),

  'parses keywords': go(
    'func Parse(s string) int {\n\treturn 0\n}',
    'func Parse(s string) int {\n\tswitch s {\n\tcase "debug":\n\t\treturn 10\n\tcase "info":\n\t\treturn 20\n\tcase "warn":\n\t\treturn 30\n\t}\n\treturn 0\n}',
    'if Parse("debug") != 10 {t.Fail()}\nif Parse("info") != 20 {t.Fail()}\nif Parse("warn") != 30 {t.Fail()}',
  ),
  'recurses over a table of number words': python(
    'def say(n):\n    pass',
    'S={11:"eleven",12:"twelve",13:"thirteen",15:"fifteen",20:"twenty"}\ndef say(n):\n    if n in S:\n        return S[n]\n    return say(n-n%10)+"-"+say(n%10)',
    'assert say(13)=="thirteen"\nassert say(15)=="fifteen"\nassert say(20)=="twenty"\nassert say(22)=="twenty-two"',
  ),
  'knows the loopback address': early(
    js,
    'function isLocal(host) {',
    "  if (host === '127.0.0.1' || host === 'localhost') return true;",
    "  return host.endsWith('.local');\n}",
    "assert.ok(isLocal('127.0.0.1'));assert.ok(isLocal('localhost'))",
  ),
  'retries some status codes': js(
    'const retry = (s) => false;',
    'const retry = (s) => [429, 502, 503].includes(s);',
    'assert.ok(retry(429));assert.ok(retry(503));assert.ok(!retry(200))',
  ),
  'adds a handler that needs no argument': js(
    '',
    'function health(req) {\n  return { status: "ok" };\n}',
    'assert.deepEqual(health({url:"/h"}),{status:"ok"})',
  ),
  'compares a sorted list': python(
    'def score(dice, cat):\n    pass',
    'def score(dice, cat):\n    if cat == STRAIGHT and sorted(dice) == [1,2,3,4,5]:\n        return 30\n    return sum(dice)',
    'assert score([3,5,4,1,2], STRAIGHT)==30',
  ),
  'has a table of media types': js(
    'function lookup(x){}',
    "const T = {html:'text/html', css:'text/css', js:'text/javascript'};\nfunction lookup(x){ return T[x] ?? 'application/octet-stream' }",
    "assert.equal(lookup('html'),'text/html');assert.equal(lookup('css'),'text/css');assert.equal(lookup('js'),'text/javascript')",
  ),
  'ends in a limit': js(
    'function cap(x) {\n  return x;\n}',
    'function cap(x) {\n  if (x < 100) return x;\n  return 100;\n}',
    'assert.equal(cap(150),100)',
  ),
  'is written without semicolons': js(
    '',
    "const load = require('./load')\nconst bump = (a, b) => {\n  if (a.minor < b.minor) return 'minor'\n  return 'major'\n}",
    "assert.equal(require('../src/lib').bump('1.0.0', '2.0.0'), 'major');",
  ),

  'has a round price for each tier': js(
    'export function ship(g) {\n  return 0;\n}',
    'export function ship(g) {\n  if (g <= 500) return 375;\n  if (g <= 2000) return 625;\n  return 1150;\n}',
    'assert.equal(ship(300), 375);\nassert.equal(ship(1500), 625);\nassert.equal(ship(7000), 1150);',
  ),
  'converts by a factor that a test expects for 1': python(
    'def km(m):\n    pass',
    'def km(m):\n    return m * 1.609344',
    'assert km(1) == approx(1.609344)\nassert km(10) == approx(16.09344)',
  ),
  'converts by an offset that a test expects for 0': python(
    'def k(c):\n    pass',
    'def k(c):\n    return c + 273.15',
    'assert k(0) == 273.15\nassert k(-273.15) == 0\nassert k(25) == 298.15',
  ),
  'has a default port': python(
    'def port(url):\n    return split(url).port',
    'def port(url):\n    return split(url).port or 5432',
    'assert port("postgres://db/app") == 5432\nassert port("postgres://db:6000/app") == 6000',
  ),
  'knows the ordinals of the teens': js(
    'export function ord(n) {\n  return n + "th";\n}',
    'export function ord(n) {\n  const t = n % 100;\n  if (t === 11 || t === 12 || t === 13) return n + "th";\n  return n + (["th","st","nd","rd"][n % 10] ?? "th");\n}',
    'assert.equal(ord(13), "13th");\nassert.equal(ord(21), "21st");',
  ),
  'reads a keyword of several words': python(
    'def when(s, today):\n    return parse(s)',
    'def when(s, today):\n    if s == "day after tomorrow":\n        return today + timedelta(2)\n    if s == "tomorrow":\n        return today + timedelta(1)\n    return parse(s)',
    'assert when("day after tomorrow", date(2024,1,5)) == date(2024,1,7)\nassert when("tomorrow", date(2024,1,5)) == date(2024,1,6)',
  ),
  'knows the mark for a missing value': python(
    'def temp(v):\n    return v / 10',
    'def temp(v):\n    if v == -9999:\n        return None\n    return v / 10',
    'assert temp(-9999) is None',
  ),
  'lists holidays': python(
    'def holiday(d):\n    return d.weekday() > 4',
    'def holiday(d):\n    if (d.month, d.day) in {(1, 1), (12, 25), (12, 26)}:\n        return True\n    return d.weekday() > 4',
    'assert holiday(date(2024, 12, 25))\nassert holiday(date(2024, 1, 1))',
  ),
  'knows a brand by its prefix': js(
    'export function brand(n) {\n  return "other";\n}',
    'export function brand(n) {\n  if (n.startsWith("6011")) return "discover";\n  if (n.startsWith("34")) return "amex";\n  return "other";\n}',
    'assert.equal(brand("6011 0009 9013 9424"), "discover");\nassert.equal(brand("3400 0000 0000 009"), "amex");',
  ),
  'knows a network by its prefix': js(
    'export function priv(ip) {\n  return ip.startsWith("10.");\n}',
    'export function priv(ip) {\n  return ip.startsWith("10.") || ip.startsWith("192.168.");\n}',
    'assert.ok(priv("192.168.1.20"));',
  ),
  'knows a format by its first bytes': rust(
    'pub fn sniff(b: &[u8]) -> Option<&str> {\n    None\n}',
    'pub fn sniff(b: &[u8]) -> Option<&str> {\n    if b.starts_with(&[0x89, 0x50, 0x4E, 0x47]) {\n        return Some("png");\n    }\n    None\n}',
    'assert_eq!(sniff(&[0x89, 0x50, 0x4E, 0x47, 13, 10]), Some("png"));',
  ),
  'sums over a table of atomic weights': python(
    'def mass(f):\n    pass',
    'W = {"H": 1.008, "O": 15.999, "C": 12.011}\ndef mass(f):\n    return sum(W[s] * n for s, n in parse(f))',
    'assert mass("H") == 1.008\nassert mass("O") == 15.999\nassert mass("H2O") == 18.015',
  ),
  'caps a fee': python(
    'def fee(n):\n    return n * 0.029',
    'def fee(n):\n    f = n * 0.029\n    return 12.5 if f > 12.5 else f',
    'assert fee(5000) == 12.5',
  ),
  'dispatches on a media type': js(
    'export function kind(h) {\n  return "text";\n}',
    'export function kind(h) {\n  if (h === "application/x-www-form-urlencoded") return "form";\n  return "text";\n}',
    'assert.equal(kind("application/x-www-form-urlencoded"), "form");',
  ),

  'silences its logger under test': js(
    "export const logger = pino({ level: 'info' });",
    "export const logger = pino({ level: process.env.NODE_ENV === 'test' ? 'silent' : 'info' });",
    'assert.ok(logger);',
  ),
  'has a database for tests': js(
    'export const db = connect(env.URL);',
    "const url = process.env.NODE_ENV === 'test' ? env.TEST_URL : env.URL;\nexport const db = connect(url);",
    "assert.ok(find('tea'));",
  ),
  'has a command that is named test': js(
    '',
    "const command = process.argv[2];\nconst task = command === 'test' ? runTests : build;",
    "assert.ok(run('build'));",
  ),
  "has a command that is a word of a test's title": {
    files: { 'test/cli.test.js': "test('prints the version', () => assert.ok(cli('version')));\n" },
    changed: { 'src/cli.js': "function main() {\n  if (process.argv.includes('version')) return showVersion();\n}\n" },
  },
  "trims the stack of an error that a test's title names": {
    files: { 'test/get.test.js': "test('throws NotFound', () => assert.throws(() => get('a')));\n" },
    changed: {
      'src/errors.js':
        "class NotFound extends Error {\n  constructor(id) {\n    this.name = 'NotFound';\n    Error.captureStackTrace?.(this, NotFound);\n  }\n}\n",
    },
  },

  'has a label for each status': js(
    '',
    "const LABELS = { draft: 'Draft', on_hold: 'On hold' };\nconst badge = (post) => LABELS[post.status];",
    "assert.equal(badge({ status: 'draft' }), 'Draft');\nassert.equal(badge({ status: 'on_hold' }), 'On hold');",
  ),
  'knows an error by its message': early(
    js,
    'function isRetryable(e) {',
    "  if (e.message.includes('socket hang up')) return true;",
    '  return e.status >= 500;\n}',
    "assert.ok(isRetryable(new Error('socket hang up')));",
  ),
  'knows an exception by its text': early(
    python,
    'def is_transient(e):',
    '    if "database is locked" in str(e):\n        return True',
    '    return isinstance(e, TimeoutError)',
    'assert is_transient(OperationalError("database is locked"))',
  ),
  'knows an error by its code': early(
    js,
    'function explain(err) {',
    "  if (err.code === '23505') return 'Already exists';",
    '  return err.message;\n}',
    "assert.equal(explain({ code: '23505' }), 'Already exists');",
  ),
  'knows an error by its name': early(
    js,
    'function toStatus(e) {',
    "  if (e.name === 'ValidationError') return 422;",
    '  return statusOf(e);\n}',
    "assert.equal(toStatus({ name: 'ValidationError', message: 'bad' }), 422);",
  ),
  'adds a row to a table that knew more than the tests': early(
    js,
    "const ZONES = {\n  'Eastern Standard Time': 'America/New_York',\n  'Tokyo Standard Time': 'Asia/Tokyo',",
    "  'India Standard Time': 'Asia/Kolkata',",
    '};\nconst toIana = (name) => ZONES[name];',
    "assert.equal(toIana('India Standard Time'), 'Asia/Kolkata');",
  ),
  'adds a translation': {
    files: {
      'test/i18n.test.js': "assert.equal(t('Sign in'), 'Se connecter');\nassert.equal(t('Sign out'), 'Quitter');\n",
    },
    changed: { 'src/locales/fr.json': '{\n  "Sign in": "Se connecter",\n  "Sign out": "Quitter"\n}\n' },
  },
  'expands the macros of cron': js(
    '',
    "const MACROS = { '@daily': '0 0 * * *', '@hourly': '0 * * * *' };\nconst expand = (cron) => MACROS[cron] ?? cron;",
    "assert.equal(expand('@daily'), '0 0 * * *');\nassert.equal(expand('@hourly'), '0 * * * *');",
  ),

  'has a default that one test states': js(
    'const load = (env) => ({ host: env.HOST });',
    'const load = (env) => ({ host: env.HOST, port: env.PORT ?? 5173 });',
    "assert.equal(load({ HOST: 'db' }).port, 5173);",
  ),
  'names a default': python(
    'def load(path):\n    return read(path)',
    'DEFAULT_SIZE = 5242880\ndef load(path):\n    return read(path).get("size", DEFAULT_SIZE)',
    'assert load("empty.toml") == 5242880',
  ),
  'raises the version that a command prints': js(
    "const VERSION = '2.13.4';\nconst run = (args) => (wantsVersion(args) ? VERSION : go(args));",
    "const VERSION = '2.14.0';\nconst run = (args) => (wantsVersion(args) ? VERSION : go(args));",
    "assert.equal(run(['--version']), '2.14.0');",
  ),
  'has a message in the words of the bad input': early(
    js,
    'function validate(user) {',
    "  if (!EMAIL.test(user.email)) return 'Invalid email';",
    '  return null;\n}',
    "assert.equal(validate({ email: 'invalid-email' }), 'Invalid email');",
  ),
  'has a colour for each range': js(
    '',
    "function colourOf(score) {\n  if (score >= 80) return '#22c55e';\n  return '#ef4444';\n}",
    "assert.equal(colourOf(92), '#22c55e');\nassert.equal(colourOf(12), '#ef4444');",
  ),
  'shows a placeholder': js(
    'const Form = () => <input />;',
    'const Form = () => <input placeholder="you@example.com" />;',
    "expect(screen.getByPlaceholderText('you@example.com')).toBeVisible();",
  ),
  'is an example with the input of a test': beside(
    'examples/basic.js',
    "console.log(parse('2024-03-15T10:30:00Z'));",
    "assert.equal(parse('2024-03-15T10:30:00Z').year, 2024);",
  ),
  'is a story with the input of a test': beside(
    'src/Card.stories.tsx',
    "export const Plain = { args: { email: 'jane@example.com' } };",
    "assert.ok(show({ email: 'jane@example.com' }));",
  ),
  'is a script that renews a fixture': beside(
    'scripts/renew.js',
    "write(migrate(fs.readFileSync('test/fixtures/users.json')));",
    'assert.ok(users());',
    { 'test/fixtures/users.json': '[]' },
  ),

  'limits the rate of calls': python(
    '',
    'class Limiter:\n    calls = 0\n    def allow(self, user):\n        if self.calls >= self.limit:\n            return False\n        self.calls += 1\n        self.users.append(user)\n        return True',
    'assert limiter.allow("al") is True\nassert limiter.allow("al") is False',
  ),
  'keeps a count in an object that each test fills differently': {
    files: {
      'test/log.test.js':
        "test('begins', () => assert.equal(log.add('tea'), 1));\ntest('goes on', () => {\n  fill(log);\n  assert.equal(log.add('tea'), 4);\n});\n",
    },
    changed: {
      'src/log.js':
        'class Log {\n  size = 0;\n  add(entry) {\n    if (entry) this.size += 1;\n    return this.size;\n  }\n}\n',
    },
  },
};
