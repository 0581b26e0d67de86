import type { SerializedAXNode } from 'puppeteer-core/lib/esm/puppeteer/puppeteer-core-browser.js';
import { Refusal } from '../base/errors.js';
import { truncated } from '../protocol/truncate.js';

const CONTROL =
  /^(button|link|textbox|searchbox|combobox|listbox|option|checkbox|radio|switch|slider|spinbutton|tab|treeitem|menuitem\w*|DisclosureTriangle|Date\w*|InputTime|ColorWell)$/;
const STATES = ['disabled', 'checked', 'pressed', 'selected', 'expanded', 'required', 'invalid', 'focused'] as const;
const MAX_TEXT_LENGTH = 500;

/** A page's accessibility tree as lines of text, in which each control has a number. */
export class PageTree {
  readonly lines: string[] = [];
  private readonly controls: SerializedAXNode[] = [];
  private readonly all: SerializedAXNode[] = [];

  constructor(root: SerializedAXNode | null) {
    for (const child of root?.children ?? []) this.add(child, 0);
  }

  /** The name of the control that has this number. */
  nameOf(target: string): string | undefined {
    return this.numbered(target)?.name;
  }

  /** By its number, or by its name. A control goes before other text, and a whole name before a part of one. */
  find(target: string): SerializedAXNode {
    const numbered = this.numbered(target);
    if (numbered) return numbered;
    const wanted = target.trim().toLowerCase();
    for (const matches of [(name: string) => name === wanted, (name: string) => name.includes(wanted)]) {
      for (const nodes of [this.controls, this.all]) {
        const [only, ...others] = nodes.filter(({ name = '' }) => matches(name.trim().toLowerCase()));
        if (only && others.length === 0) return only;
        if (only)
          throw new Refusal(`${others.length + 1} things on the page match "${target}". Give the number of one.`);
      }
    }
    throw new Refusal(`The page has no "${target}". Read it, and give a number or a name from it.`);
  }

  private numbered(target: string): SerializedAXNode | undefined {
    const number = /^\[?(\d+)\]?$/.exec(target)?.[1];
    return number === undefined ? undefined : this.controls[Number(number) - 1];
  }

  private add(node: SerializedAXNode, depth: number): void {
    const { role, name = '', value, level, children = [] } = node;
    if (role === 'InlineTextBox' || role === 'LineBreak') return;
    const quoted = (text: string): string => JSON.stringify(truncated(text.trim(), MAX_TEXT_LENGTH));
    const words = [
      CONTROL.test(role) && `[${this.controls.push(node)}]`,
      role !== 'StaticText' && role,
      level !== undefined && role === 'heading' && level,
      name.trim() !== '' && quoted(name),
      value !== undefined && value !== '' && `= ${quoted(String(value))}`,
      ...STATES.map((state) => node[state] && node[state] !== 'false' && state),
    ].filter(Boolean);
    this.all.push(node);
    if (words.length > 0) this.lines.push('  '.repeat(depth) + words.join(' '));
    for (const child of children)
      if (child.role !== 'StaticText' || ![name, value].includes(child.name)) this.add(child, depth + 1);
  }
}
