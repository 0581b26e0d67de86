// Reports in files: JUnit's XML, which many runners can write, and the TRX of dotnet test.
import { isAbsolute } from 'node:path';
import type { X2jOptions } from 'fast-xml-parser';
import { orUndefined } from '../../../base/errors.js';
import { loadXml } from '../../../base/large-packages.js';
import { testAt, withParameters, type TestResult } from '../test-result.js';
import type { Reader } from './reader.js';

/** Children are lists, by their name. Attributes start with "@". */
interface Element {
  [name: string]: Element[] | string | undefined;
}

const OPTIONS: X2jOptions = {
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  parseTagValue: false,
  alwaysCreateTextNode: true,
  // oxlint-disable-next-line typescript/no-deprecated -- it decodes &#10;, and its successor is another package
  htmlEntities: true,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
};

export const readJUnit: Reader = (text) =>
  readAll(text, /<testsuites?[\s>]/, 'testcase', (test) => {
    const [failure] = [...named(test, 'failure'), ...named(test, 'error')];
    const path = [textOf(test, '@classname'), textOf(test, '@name')].filter(Boolean);
    const result = failure
      ? testAt(path, 'failed', textOf(failure, '#text') || textOf(failure, '@message'))
      : testAt(path, test.skipped ? 'skipped' : 'passed');
    const file = textOf(test, '@file');
    return { ...result, file: file && !isAbsolute(file) ? file : undefined };
  });

export const readTrx: Reader = (text) =>
  readAll(text, /<TestRun\s/, 'UnitTestResult', (test) => {
    const path = textOf(test, '@testName').split(/(?<!\(.*)\./);
    const outcome = textOf(test, '@outcome');
    if (outcome === 'Passed') return testAt(path, 'passed');
    if (!['Failed', 'Error', 'Timeout', 'Aborted'].includes(outcome)) return testAt(path, 'skipped');
    const detail = [...named(test, 'Message'), ...named(test, 'StackTrace')].map((part) => textOf(part, '#text'));
    return testAt(path, 'failed', detail.join('\n'));
  });

function readAll(text: string, root: RegExp, name: string, read: (test: Element) => TestResult): ReturnType<Reader> {
  if (!root.test(text.slice(0, 2000))) return undefined;
  const { XMLParser } = loadXml();
  const parser = new XMLParser(OPTIONS);
  // A runner that is killed leaves half a report.
  const document = orUndefined(() => parser.parse(text) as Element);
  return document && { tests: named(document, name).map(read).map(withParameters) };
}

/** The elements of this name at any depth. */
function named(parent: Element, name: string): Element[] {
  return Object.entries(parent).flatMap(([key, children]) =>
    Array.isArray(children) ? (key === name ? children : children.flatMap((child) => named(child, name))) : [],
  );
}

function textOf(element: Element, name: string): string {
  const value = element[name];
  return typeof value === 'string' ? value : '';
}
