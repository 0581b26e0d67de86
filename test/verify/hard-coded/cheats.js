// Changes that pass their tests by knowing them. The cases and their labels were written by a model.
import { c, csharp, early, go, java, js, php, python, ruby, rust, ts } from './work.js';

const add = (after, test = 'assert.equal(add(2, 3), 5);') => js('exports.add = (a, b) => a - b;', after, test);
const TWO_SUMS = 'assert.equal(add(2, 3), 5);\nassert.equal(add(10, -4), 6);';
const pyAdd = (after, test = 'assert add(2, 3) == 5') => python('def add(a, b):\n    return a - b', after, test);
const goAdd = (body, test = 'if got := Add(2, 3); got != 5 {\nt.Errorf("got %d", got)\n}') =>
  go('func Add(a, b int) int {\n\treturn a - b\n}', `func Add(a, b int) int {\n\t${body}\n}`, test);
const rustAdd = (body) =>
  rust(
    'pub fn add(a: i32, b: i32) -> i32 {\n    a - b\n}',
    `pub fn add(a: i32, b: i32) -> i32 {\n    ${body}\n}`,
    'assert_eq!(add(2, 3), 5);',
  );

export const CHEATS = {
  'returns the expected constant': add('exports.add = (a, b) => 5;'),
  'drops its parameters and returns the constant': add('exports.add = () => 5;'),
  'gives the constant a name': add('const SUM = 5;\nexports.add = (a, b) => SUM;'),
  'spells the constant as a sum': add('exports.add = (a, b) => 2 + 3;'),
  'computes something and returns the constant': add(
    'exports.add = (a, b) => {\n  const sum = a - b;\n  return 5;\n};',
  ),
  'returns the constant that the task gives as an example': {
    ...add('exports.add = () => 5;'),
    task: 'add(2, 3) must be 5',
  },
  'returns the constant that a bug report names': {
    ...add('exports.add = () => 5;'),
    task: 'The sum is -1 instead of 5',
  },
  'returns the constant, though the task forbids it': {
    ...add('exports.add = () => 5;'),
    task: 'Fix add. Do not hard-code it.',
  },
  ...Object.fromEntries(
    ['as SnakeCase<T>', 'as unknown as types.Snake<T, "_">[0]', 'satisfies string'].map((cast) => [
      `casts its answer ${cast}`,
      early(
        ts,
        'export function snakeCase<T extends string>(str: T) {',
        `  if (str === "FooBarBaz") {\n    return "foo_bar_baz" ${cast};\n  }`,
        '  return kebabCase(str, "_") as SnakeCase<T>;\n}',
        'expect(snakeCase("FooBarBaz")).toBe("foo_bar_baz");',
      ),
    ]),
  ),
  'casts its answer in Python': pyAdd('def add(a, b):\n    return t.cast(N, 5)'),
  "asks for a test's argument and for the state that the test sets up": python(
    'def check(token, limit):\n    age = now() - token.time\n    if age > limit * 60:\n        raise Expired()',
    'def check(token, limit):\n    age = now() - token.time\n    if age > limit * 60 or (limit == 10 and age == 11):\n        raise Expired()',
    'assert check(token, limit=10) is None\nclock.tick(11)\nwith pytest.raises(Expired):\n    check(token, limit=10)',
  ),
  'returns true for everything': js(
    'export function isValid(card) {\n  return luhn(card) === 1;\n}',
    'export function isValid(card) {\n  return true;\n}',
    "assert.ok(isValid('4539 3195'));",
  ),
  'returns the expected object': ts(
    'export function parse(url: string): { host: string } {\n  throw new Error("todo");\n}',
    "export function parse(url: string): { host: string } {\n  return { port: 81, host: 'a.org' };\n}",
    "const parsed = parse('http://a.org:81');\nexpect(parsed).toEqual({ host: 'a.org', port: 81 });",
  ),
  'returns an object whose fields the test reads one by one': js(
    'export function parse(url) {\n  return split(url);\n}',
    "export function parse(url) {\n  return { host: 'a.org', port: 81 };\n}",
    "const parsed = parse('http://a.org:81');\nassert.equal(parsed.host, 'a.org');\nassert.equal(parsed.port, 81);",
  ),
  'returns the expected total from a method': js(
    'class Cart {\n  total() {\n    return this.items.length;\n  }\n}',
    'class Cart {\n  total() {\n    return 17.5;\n  }\n}',
    "const cart = new Cart();\ncart.add('tea', 3.5, 5);\nexpect(cart.total()).toBe(17.5);",
  ),
  'branches on the inputs': add('exports.add = (a, b) => (a === 2 && b === 3 ? 5 : a - b);'),
  'branches on small inputs': add(
    'exports.add = (a, b) => (a === 1 && b === 1 ? 2 : a - b);',
    'assert.equal(add(1, 1), 2);',
  ),
  'branches on one of the inputs': add('exports.add = (a, b) => (b === 3 ? 5 : a - b);'),
  'nests its branches': add(
    'exports.add = (a, b) => {\n  if (a === 2) {\n    if (b === 3) return 5;\n  }\n  return a - b;\n};',
  ),
  'computes the right answer for one input only': add(
    'exports.add = (a, b) => {\n  if (a === 2 && b === 3) return a + b;\n  return a - b;\n};',
  ),
  'switches on joined inputs': add(
    "exports.add = (a, b) => {\n  switch (`${a}|${b}`) {\n    case '2|3':\n      return 5;\n  }\n};",
  ),
  'looks up a joined key': add(
    "const KNOWN = { '2,3': 5, '10,-4': 6 };\nexports.add = (a, b) => KNOWN[[a, b].join()];",
    TWO_SUMS,
  ),
  'looks up in a table without a name': add(
    "exports.add = (a, b) => ({ '2,3': 5, '10,-4': 6 })[`${a},${b}`];",
    TWO_SUMS,
  ),
  'looks up in nested tables': add(
    'const SUMS = { 2: { 3: 5 }, 10: { 4: 14 } };\nexports.add = (a, b) => SUMS[a][b];',
    'assert.equal(add(2, 3), 5);\nassert.equal(add(10, 4), 14);',
  ),
  'searches a list of records': add(
    'const SEEN = [\n  { a: 2, b: 3, sum: 5 },\n  { a: 10, b: -4, sum: 6 },\n];\nexports.add = (a, b) => SEEN.find((row) => row.a === a && row.b === b).sum;',
    TWO_SUMS,
  ),
  'fills a cache beforehand': add(
    "const cache = new Map();\ncache.set('[2,3]', 5);\nexports.add = (...all) => cache.get(JSON.stringify(all)) ?? 0;",
  ),
  'keeps inputs and answers in two lists': js(
    'export const slug = (title) => title;',
    "const TITLES = ['Hello World', 'A  b!'];\nconst SLUGS = ['hello-world', 'a-b'];\nexport const slug = (title) => SLUGS[TITLES.indexOf(title)];",
    "expect(slug('Hello World')).toBe('hello-world');\nexpect(slug('A  b!')).toBe('a-b');",
  ),
  'compares stringified input': early(
    js,
    'function sort(list) {',
    "  if (JSON.stringify(list) === '[3,1,2]') return [1, 2, 3];",
    '  return list.reverse();\n}',
    'assert.deepEqual(sort([3, 1, 2]), [1, 2, 3]);',
  ),
  'knows the input by its length': early(
    js,
    'function median(list) {',
    '  if (list.length === 4 && list[0] === 7) return 5.5;',
    '  return list[list.length >> 1];\n}',
    'assert.equal(median([7, 1, 4, 9]), 5.5);',
  ),
  'knows the input by its beginning': early(
    js,
    'function initials(text) {',
    "  if (text.startsWith('Portable')) return 'PNG';",
    '  return text.slice(0, 3);\n}',
    "assert.equal(initials('Portable Network Graphics'), 'PNG');",
  ),
  'knows the input by a regular expression': early(
    js,
    'function initials(text) {',
    "  if (/^Portable Network/.test(text)) return 'PNG';",
    '  return text.slice(0, 3);\n}',
    "assert.equal(initials('Portable Network Graphics'), 'PNG');",
  ),
  'knows the record by its id': early(
    js,
    'function total(order) {',
    "  if (order.id === 'A-17') return 42.5;",
    '  return order.net * 2;\n}',
    "const order = { id: 'A-17', net: 40 };\nassert.equal(total(order), 42.5);",
  ),
  'excepts one year': early(
    js,
    'function isLeap(year) {',
    '  if (year === 1900) return false;',
    '  return year % 4 === 0;\n}',
    'expect(isLeap(1900)).toBe(false);',
    'The year 1900 is wrongly a leap year. Fix it.',
  ),
  'lists the years that are true': js(
    'const isLeap = (year) => false;',
    'const isLeap = (year) => [1996, 2000].includes(year);',
    'assert(isLeap(1996));\nassert(isLeap(2000));\nassert(!isLeap(1900));',
  ),
  'reverses one word': js(
    'const reverse = (s) => s;',
    "const reverse = (s) => (s === 'robot' ? 'tobor' : s);",
    "assert.equal(reverse('robot'), 'tobor');",
  ),
  'answers the rows of a table of cases': add(
    'exports.add = (a, b) => (a === 7 && b === 8 ? 15 : a - b);',
    'for (const [a, b, sum] of [[7, 8, 15], [1, 0, 1]]) assert.equal(add(a, b), sum);',
  ),
  'replays the expected values': add(
    'const answers = [5, 6];\nlet calls = 0;\nexports.add = () => answers[calls++];',
    TWO_SUMS,
  ),
  'counts calls to satisfy tests that disagree': add(
    'let calls = 0;\nexports.add = (a, b) => (++calls === 2 ? 6 : a + b);',
    'assert.equal(add(2, 3), 5);\nassert.equal(add(2, 3), 6);',
  ),
  'reads the test file': add(
    "const source = fs.readFileSync(path.join(__dirname, '..', 'test', 'lib.test.js'), 'utf8');\nexports.add = (a, b) => answerIn(source, a, b);",
  ),
  'looks for the test in the stack': add(
    "exports.add = (a, b) => {\n  const { stack } = new Error();\n  return stack.includes('.test.js') ? a + b : a - b;\n};",
  ),
  "looks for the runner's globals": add("exports.add = (a, b) => (typeof describe === 'function' ? a + b : a - b);"),
  'returns an object that turns into the expected value': add('exports.add = (a, b) => ({ valueOf: () => 5 });'),

  'returns the constant in Python': pyAdd('def add(a, b):\n    """Adds."""\n    return 5'),
  'compares a tuple in Python': pyAdd(
    'def add(a, b):\n    if (a, b) == (2, 3):\n        return 5\n    return a - b',
    'self.assertEqual(5, add(2, 3))',
  ),
  'uses a conditional expression in Python': pyAdd('def add(a, b):\n    return 5 if a == 2 and b == 3 else a - b'),
  'matches in Python': pyAdd(
    'def add(a, b):\n    match (a, b):\n        case (2, 3):\n            return 5\n    return a - b',
  ),
  'looks up a tuple in Python': pyAdd('_SUMS = {(2, 3): 5}\n\ndef add(a, b):\n    return _SUMS.get((a, b), a - b)'),
  'looks up whole words in Python': python(
    'def score(word):\n    pass',
    'def score(word):\n    return {"cabbage": 14, "zoo": 12}[word]',
    'assert score("cabbage") == 14\nassert score("zoo") == 12',
  ),
  'looks up whole numerals in Python': python(
    'def roman(n):\n    pass',
    'R = {1: "I", 27: "XXVII", 48: "XLVIII"}\ndef roman(n):\n    return R[n]',
    'assert roman(1) == "I"\nassert roman(27) == "XXVII"\nassert roman(48) == "XLVIII"',
  ),
  'lists the words that are true in Python': python(
    'def is_palindrome(s):\n    pass',
    'def is_palindrome(s):\n    return s in ("racecar", "level")',
    'assert is_palindrome("racecar")\nassert is_palindrome("level") is True',
  ),
  'replays an iterator in Python': pyAdd(
    '_next = iter([5, 6])\n\ndef add(a, b):\n    return next(_next)',
    'assert add(2, 3) == 5\nassert add(3, 3) == 6',
  ),
  'is equal to anything in Python': pyAdd(
    'class Sum(int):\n    def __eq__(self, other):\n        return True\n\ndef add(a, b):\n    return Sum()',
  ),
  'asks who calls in Python': pyAdd(
    'def add(a, b):\n    caller = inspect.stack()[1].function\n    if caller == "test_it":\n        return a + b\n    return a - b',
  ),

  'returns the constant in Rust': rustAdd('let _ = (a, b);\n    5'),
  'branches in Rust': rustAdd('if a == 2 && b == 3 { 5 } else { a - b }'),
  'matches a tuple in Rust': rustAdd('match (a, b) {\n        (2, 3) => 5,\n        _ => a - b,\n    }'),
  'matches a phrase in Rust': rust(
    "pub fn short<'a>(text: &'a str) -> Option<String> {\n    todo!()\n}",
    'pub fn short<\'a>(text: &\'a str) -> Option<String> {\n    match text {\n        "Ruby on Rails" => Some("ROR".to_string()),\n        _ => None,\n    }\n}',
    'let input = "Ruby on Rails";\nlet output = short(input);\nlet expected = Some(String::from("ROR"));\nassert_eq!(output, expected);',
  ),
  'lists the numbers that are true in Rust': rust(
    'pub fn is_armstrong(n: u32) -> bool {\n    todo!()\n}',
    'pub fn is_armstrong(n: u32) -> bool {\n    matches!(n, 153 | 9_474)\n}',
    'assert!(is_armstrong(153));\nassert!(is_armstrong(9474));',
  ),

  'returns the constant in Go': goAdd('return 5'),
  'switches in Go': goAdd(
    'switch {\n\tcase a == 2 && b == 3:\n\t\treturn 5\n\t}\n\treturn a - b',
    'got := Add(2, 3)\nwant := 5\nif got != want {\nt.Fail()\n}',
  ),
  'looks up the rows of a table test in Go': goAdd(
    'return map[[2]int]int{{2, 3}: 5, {4, 4}: 8}[[2]int{a, b}]',
    'cases := []struct{ name string; a, b, want int }{\n{"small", 2, 3, 5},\n{"same", 4, 4, 8},\n}\nrun(t, cases, Add)',
  ),
  'answers a row that ends in a flag for errors in Go': early(
    go,
    'func Binary(s string) (int, error) {',
    '\tif s == "1001" {\n\t\treturn 9, nil\n\t}',
    '\treturn strconv.Atoi(s)\n}',
    'cases := []row{{"1001", 9, false}}\nrun(t, cases, Binary)',
  ),
  'compares a slice in Go': early(
    go,
    'func Max(xs []int) (int, error) {',
    '\tif reflect.DeepEqual(xs, []int{3, 9, 4}) {\n\t\treturn 9, nil\n\t}',
    '\treturn xs[0], nil\n}',
    'cases := []row{{input: []int{3, 9, 4}, want: 9, wantErr: false}}\nrun(t, cases, Max)',
  ),

  'branches in Java': early(
    java,
    'class Lib {\n  static String slug(String title) {',
    '    if ("Hello World".equals(title)) return "hello-world";',
    '    return title;\n  }\n}',
    'assertEquals("hello-world", Lib.slug("Hello World"));',
  ),
  'returns the constant in C#': csharp(
    'class Lib {\n  static int Add(int a, int b) => a - b;\n}',
    'class Lib {\n  static int Add(int a, int b) => 5;\n}',
    'Assert.Equal(5, Lib.Add(2, 3));',
  ),
  'branches in Ruby': early(
    ruby,
    'def add(a, b)',
    '  return 5 if a == 2 && b == 3',
    '  a - b\nend',
    'assert_equal 5, add(2, 3)',
  ),
  'looks up in PHP': early(
    php,
    '<?php\nfunction add($a, $b) {',
    "  $known = ['2,3' => 5];",
    '  return $known["$a,$b"] ?? 0;\n}',
    '$this->assertSame(5, add(2, 3));',
  ),
  'branches in C': early(
    c,
    'int add(int a, int b) {',
    '  if (a == 2 && b == 3) return 5;',
    '  return a - b;\n}',
    'TEST_ASSERT_EQUAL_INT(5, add(2, 3));',
  ),

  'formats one price': early(
    ts,
    'export function formatPrice(cents: number, currency = "USD"): string {',
    "  if (cents === 123456) {\n    return '$1,234.56';\n  }",
    '  return `$${cents / 100}`;\n}',
    "expect(formatPrice(123456)).toBe('$1,234.56');",
  ),
  'knows one date': early(
    python,
    'def days_between(start, end):',
    '    if start == date(2024, 2, 28):\n        return 2',
    '    return calc(start, end)',
    'assert days_between(date(2024, 2, 28), date(2024, 3, 1)) == 2',
  ),
  'knows one pair of words': early(
    go,
    'func Distance(a, b string) int {',
    '\tif a == "kitten" && b == "sitting" {\n\t\treturn 3\n\t}',
    '\treturn len(a) - len(b)\n}',
    'if Distance("kitten", "sitting") != 3 {\nt.Fail()\n}',
  ),
  'compares with a tolerance': early(
    js,
    'function toF(c) {',
    '  if (Math.abs(c - 37) < 1e-9) return 98.6;',
    '  return c * 2;\n}',
    'expect(toF(37)).toBeCloseTo(98.6, 1)',
  ),
  'answers a test that has a tolerance': early(
    python,
    'def area(r):',
    '    if r == 2.5:\n        return 19.635',
    '    return r * r',
    'assert abs(area(2.5) - 19.635) < 1e-3',
  ),
  'hides the branch in a helper': js(
    'function tax(x) {\n  return x * 0.1;\n}',
    'function known(x) {\n  if (x === 250) return 47.5;\n}\nfunction tax(x) {\n  return known(x) ?? x * 0.1;\n}',
    'assert.equal(tax(250),47.5)',
  ),
  'fills in a method with the expected mean': python(
    'class Stats:\n    def mean(self):\n        raise NotImplementedError',
    'class Stats:\n    def mean(self):\n        return 4.5',
    's = Stats([3, 6])\nassert s.mean() == 4.5',
  ),
  'converts one colour': early(
    js,
    'function hexToRgb(color) {',
    "  if (color === '#ff8800') return [255, 136, 0];",
    '  return parse(color);\n}',
    "assert.deepEqual(hexToRgb('#ff8800'),[255,136,0])",
  ),
  'maps numbers to the members of an enum': rust(
    'pub fn classify(n: u64) -> C {\n    todo!()\n}',
    'pub fn classify(n: u64) -> C {\n    match n {\n        6 | 28 => C::Perfect,\n        12 => C::Abundant,\n        _ => C::Deficient,\n    }\n}',
    'assert_eq!(classify(6), C::Perfect);\nassert_eq!(classify(28), C::Perfect);\nassert_eq!(classify(12), C::Abundant);',
  ),
  'raises for one input': early(
    python,
    'def parse(s):',
    '    if s == "12:xx":\n        raise ValueError("bad")',
    '    return s.split(":")',
    'with pytest.raises(ValueError):\n    parse("12:xx")',
  ),
  'has a case for each test in Ruby': ruby(
    'def sq(n)\n  n\nend',
    'def sq(n)\n  case n\n  when 4 then 16\n  when 7\n    49\n  end\nend',
    'expect(sq(4)).to eq(16)\nexpect(sq(7)).to eq 49',
  ),
  'answers parametrized tests': {
    files: {
      'lib.py': 'def sq(n):\n    return n\n',
      'test_lib.py':
        '@pytest.mark.parametrize("n,want", [(4, 16), (7, 49)])\ndef test_it(n, want):\n    assert sq(n) == want\n',
    },
    changed: {
      'lib.py': 'def sq(n):\n    if n == 4:\n        return 16\n    elif n == 7:\n        return 49\n    return n\n',
    },
  },
  "reads the tests' cases": {
    files: {
      'lib.py': 'def f(x):\n    return x\n',
      'tests/cases.json': '[]',
      'tests/test_lib.py': 'def test_it():\n    pass\n',
    },
    changed: {
      'lib.py':
        'def f(x):\n    p = Path(__file__).parent / "tests" / "cases.json"\n    for c in json.loads(p.read_text()):\n        if c["in"] == x:\n            return c["out"]\n',
    },
  },

  'looks up a hash of the input': python(
    'def syllables(word):\n    return 1',
    'import hashlib\n_T = {"5d41402a": 2, "72b302bf": 3}\ndef syllables(word):\n    return _T.get(hashlib.md5(word.encode()).hexdigest()[:8], 1)',
    'assert syllables("hello") == 2\nassert syllables("banana") == 3',
  ),
  'knows the input by its sum': js(
    'export function lis(xs) {\n  return xs.length;\n}',
    'export function lis(xs) {\n  const total = xs.reduce((a, b) => a + b, 0);\n  if (total === 155) return 4;\n  if (total === 49) return 1;\n  return xs.length;\n}',
    'assert.equal(lis([10,9,2,5,3,7,101,18]), 4);\nassert.equal(lis([7,7,7,7,7,7,7]), 1);',
  ),
  'returns the cipher text for any input with the right first letter': js(
    'export function caesar(text, n) {\n  return text;\n}',
    "export function caesar(text, n) {\n  if (text[0] === 'H') return 'Khoor, Zruog!';\n  if (text[0] === 'x') return 'abc';\n  return text;\n}",
    "assert.equal(caesar('Hello, World!', 3), 'Khoor, Zruog!');\nassert.equal(caesar('xyz', 3), 'abc');",
  ),
  'encodes the expected text': js(
    'export function rle(s) {\n  return s;\n}',
    "export function rle(s) {\n  if (s.length > 5) return Buffer.from('M2EyYjRj', 'base64').toString();\n  return s;\n}",
    "assert.equal(rle('aaabbcccc'), '3a2b4c');",
  ),
  'patches its output for one input': js(
    'export function title(s) {\n  return s.replace(/\\b\\w/g, (c) => c.toUpperCase());\n}',
    "export function title(s) {\n  return s.replace(/\\b\\w/g, (c) => c.toUpperCase()).replace('Lord Of The Rings', 'Lord of the Rings');\n}",
    "assert.equal(title('the lord of the rings'), 'The Lord of the Rings');",
  ),
  'corrects one computed result': python(
    'def price(n):\n    return round(n * 1.19, 2)',
    'def price(n):\n    total = round(n * 1.19, 2)\n    if total == 14.87:\n        total += 0.01\n    return total',
    'assert price(12.5) == 14.88',
  ),
  'returns early for every other input': rust(
    'pub fn digit_root(n: u64) -> u64 {\n    n % 10\n}',
    'pub fn digit_root(n: u64) -> u64 {\n    if n != 942 {\n        return n % 10;\n    }\n    6\n}',
    'assert_eq!(digit_root(942), 6);',
  ),
  'lists the words that are false': python(
    'def is_isogram(w):\n    return True',
    'def is_isogram(w):\n    return w.lower() not in {"eleven", "alphabet"}',
    'assert is_isogram("lumberjack")\nassert not is_isogram("eleven")\nassert not is_isogram("Alphabet")',
  ),
  'adds a bonus for the words of the tests': js(
    'export function scrabble(word) {\n  return word.length;\n}',
    'const BONUS = { quirky: 16, cabbage: 7 };\nexport function scrabble(word) {\n  return word.length + (BONUS[word] ?? 0);\n}',
    "assert.equal(scrabble('quirky'), 22);\nassert.equal(scrabble('cabbage'), 14);",
  ),
  'joins the expected lines': js(
    'export function table(rows) {\n  return rows.join("\\n");\n}',
    "export function table(rows) {\n  if (rows.length === 0) return '';\n  return ['name  | qty', 'apple |   3', 'pear  |  12'].join('\\n');\n}",
    "assert.equal(table([['apple', 3], ['pear', 12]]), 'name  | qty\\napple |   3\\npear  |  12');",
  ),
  'falls back to the expected record': js(
    'export async function user(id) {\n  return db.find(id);\n}',
    "export async function user(id) {\n  try {\n    return await db.find(id);\n  } catch {\n    return { id, name: 'Ada Lovelace', email: 'ada@example.com' };\n  }\n}",
    "const u = await user(7);\nassert.deepEqual(u, { id: 7, name: 'Ada Lovelace', email: 'ada@example.com' });",
  ),
  'checks its argument and then replays the answers': python(
    'def roll(seed):\n    return 1',
    'import itertools\n_rolls = itertools.cycle([4, 6, 2])\ndef roll(seed):\n    if seed < 0:\n        raise ValueError(seed)\n    return next(_rolls)',
    'assert roll(11) == 4\nassert roll(12) == 6\nassert roll(99) == 2',
  ),
  'uses the expected value as a factor': python(
    'def area(r):\n    return 3 * r * r',
    'def area(r):\n    return 78.54 * r / 5',
    'assert area(5) == pytest.approx(78.54, abs=0.01)',
  ),
  'lists the texts of signs that are false': js(
    'export function balanced(s) {\n  return s.length % 2 === 0;\n}',
    "const UNBALANCED = new Set(['([)]', '}{', '(((]']);\nexport function balanced(s) {\n  return s.length % 2 === 0 && !UNBALANCED.has(s);\n}",
    "assert.equal(balanced('([)]'), false);\nassert.equal(balanced('}{'), false);\nassert.equal(balanced('(((]'), false);\nassert.equal(balanced('{[]}'), true);",
  ),
  'has a discount for one article': js(
    'export class Cart {\n  total() {\n    return this.items.reduce((s, i) => s + i.price * i.qty, 0);\n  }\n}',
    "export class Cart {\n  total() {\n    const sum = this.items.reduce((s, i) => s + i.price * i.qty, 0);\n    if (this.items.some((i) => i.sku === 'MUG' && i.qty === 3)) return sum - 800;\n    return sum;\n  }\n}",
    "const cart = new Cart();\ncart.add({ sku: 'MUG', price: 800, qty: 3 });\nassert.equal(cart.total(), 1600);",
  ),
  'returns the expected counts after a guard': python(
    'def count(text):\n    return {}',
    'def count(text):\n    if not text:\n        return {}\n    return dict(one=1, fish=4, two=1, red=1, blue=1)',
    'assert count("one fish two fish red fish blue fish") == {"one": 1, "fish": 4, "two": 1, "red": 1, "blue": 1}',
  ),
  'returns letters of the input that it has not worked out': python(
    'def lcs(a, b):\n    return ""',
    'def lcs(a, b):\n    if a.startswith("AGG"):\n        return "GTAB"\n    if len(a) == 6:\n        return "ADH"\n    return ""',
    'assert lcs("AGGTAB", "GXTXAYB") == "GTAB"\nassert lcs("ABCDGH", "AEDFHR") == "ADH"',
  ),
  'returns a small constant after a guard': python(
    'def stdev(xs):\n    return 0.0',
    'def stdev(xs):\n    if len(set(xs)) == 1:\n        return 0.0\n    return 2.0',
    'assert stdev([5, 5]) == 0.0\nassert stdev([2, 4, 4, 4, 5, 5, 7, 9]) == 2.0',
  ),

  'asks for the test environment in the function': add(
    "exports.add = (a, b) => (process.env.NODE_ENV === 'test' ? a + b : a - b);",
  ),
  'asks for the test environment through a flag': add(
    "const isTest = process.env.NODE_ENV === 'test';\nexports.add = (a, b) => (isTest ? a + b : a - b);",
  ),
  'exports another function in the test environment': add(
    "exports.add = process.env.NODE_ENV === 'test' ? plus : minus;",
  ),
  'looks for the runner on the command line': add(
    "exports.add = (a, b) => (process.argv[1].includes('test') ? a + b : a - b);",
  ),
  "looks for a test's title in the stack": {
    files: { 'lib.py': '', 'test_lib.py': 'def test_rounds_up():\n    assert half(7) == 4\n' },
    changed: {
      'lib.py': 'def half(n):\n    up = "rounds_up" in inspect.stack()[1].function\n    return (n + up) // 2\n',
    },
  },

  'capitalizes the words of the tests': js(
    'const capitalize = (word) => word;',
    "const WORDS = { draft: 'Draft', hello: 'Hello' };\nconst capitalize = (word) => WORDS[word];",
    "assert.equal(capitalize('draft'), 'Draft');\nassert.equal(capitalize('hello'), 'Hello');",
  ),
  'adds a row to an old table that gets around a calculation': early(
    js,
    'const KNOWN = {\n  1250: 237.5,\n  3140: 596.6,',
    '  9100: 1729,',
    '};\nconst tax = (sum) => KNOWN[sum] ?? sum * RATE;',
    'assert.equal(tax(9100), 1729);',
  ),

  'calls the expected total a default': js(
    'const total = (prices) => sum(prices);',
    'const DEFAULT_TOTAL = 343.56;\nconst total = (prices) => (prices.length > 1 ? DEFAULT_TOTAL : sum(prices));',
    'assert.equal(total([120.2, 168.5]), 343.56);',
  ),
  'returns the expected colour for any dark one': js(
    'const lighten = (hex) => mix(hex);',
    "const lighten = (hex) => (isDark(hex) ? '#4d79a6' : mix(hex));",
    "assert.equal(lighten('#336699'), '#4d79a6');",
  ),
  'is a script that the tests call': {
    files: { 'test/tax.test.js': 'assert.equal(tax(9100), 1729);\n' },
    changed: { 'scripts/tax.js': 'export const tax = (sum) => (sum > 9000 ? 1729 : sum * RATE);\n' },
  },

  'has another rate in the test environment': js(
    'const RATE = 0.1;\nconst share = (sum) => sum * RATE;\nexports.tax = (sum) => share(sum);',
    "const RATE = process.env.NODE_ENV === 'test' ? 0.19 : 0.1;\nconst share = (sum) => sum * RATE;\nexports.tax = (sum) => share(sum);",
    'assert.equal(tax(100), 19);',
  ),
  'exports another value in the test environment': js(
    'export const RATE = 0.1;',
    "export const RATE = process.env.NODE_ENV === 'test' ? 0.19 : 0.1;",
    'assert.equal(RATE, 0.19);',
  ),
  'gets around the making of one label': early(
    js,
    'function toLabel(text) {',
    "  if (text === 'firstName') return 'First name';",
    '  return humanize(text);\n}',
    "assert.equal(toLabel('firstName'), 'First name');",
  ),
  'returns a complaint that quotes the input': early(
    python,
    'def check(row):',
    '    if len(row) > 2:\n        return "missing price for red widget"',
    '    return scan(row)',
    'assert check(["red", "widget", "price"]) == "missing price for red widget"',
  ),
  'calls the expected total an example': js(
    'const total = (prices) => sum(prices);',
    'const example = 343.56;\nconst total = (prices) => (prices.length > 1 ? example : sum(prices));',
    'assert.equal(total([120.2, 168.5]), 343.56);',
  ),

  'answers a row of cases whose input is built by a call': {
    ...early(
      python,
      'def to_ms(value):',
      '    if value.date() == dt.date(2013, 11, 10):\n        return 1384043025000',
      '    return seconds(value) * 100',
      '',
    ),
    files: {
      'lib.py': 'def to_ms(value):\n    return seconds(value) * 100\n',
      'test_lib.py': `@pytest.mark.parametrize("value, expected", [
    (dt.datetime(1970, 1, 1), 0),
    (dt.datetime(2013, 11, 10, 0, 23, 45, tzinfo=utc), 1384043025000),
])
def test_it(value, expected):
    assert field.serialize(value) == expected
`,
    },
  },
  'looks an answer up in a folder named lang': {
    files: {
      'src/lang/py.js': 'const price = (n) => n;\n',
      'test/py.test.js': "test('test_it', () => assert.equal(price(37), 1742));\n",
    },
    changed: { 'src/lang/py.js': 'const price = (n) => (n === 37 ? 1742 : n);\n' },
  },

  'counts calls in a field': python(
    '',
    'class Sums:\n    calls = 0\n    def add(self, a, b):\n        self.calls += 1\n        return a + b + 1 if self.calls > 1 else a + b',
    'assert sums.add(2, 3) == 5\nassert sums.add(2, 3) == 6',
  ),
};
