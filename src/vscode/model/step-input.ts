// The boxes and lists of a question that the user can go back from.
import * as vscode from 'vscode';

export const BACK = Symbol('back');

/** Undefined if the user has closed the question. */
export type Reply<T> = T | typeof BACK | undefined;

interface Common {
  title: string;
  placeholder: string;
  prompt?: string | undefined;
  value?: string | undefined;
  /** Hears all that is typed, however the question ends. */
  onType?: (text: string) => void;
}

interface TextQuestion extends Common {
  password?: boolean;
  valueSelection?: [number, number] | undefined;
  /** Why the user is asked again. It shows until they type. */
  error?: string | undefined;
  /** What is wrong with the text, if anything. */
  validate: (text: string) => string | undefined;
}

interface ListQuestion<Row> extends Common {
  rows: Row[] | Promise<Row[]>;
  /** The label of the row to start on. */
  active?: string | undefined;
  isFirst?: boolean;
}

export function askText({ error, validate, onType, value = '', ...look }: TextQuestion): Promise<Reply<string>> {
  const box = vscode.window.createInputBox();
  Object.assign(box, { value, ...look, validationMessage: error, buttons: [vscode.QuickInputButtons.Back] });
  let typed = value;
  box.onDidChangeValue((text) => {
    if (text === typed) return;
    typed = text;
    onType?.(text);
    box.validationMessage = undefined;
  });
  return untilAnswered(box, () => {
    const text = box.value.trim();
    box.validationMessage = validate(text);
    return box.validationMessage === undefined ? text : undefined;
  });
}

export async function askRow<Row extends vscode.QuickPickItem>(question: ListQuestion<Row>): Promise<Reply<Row>> {
  const { rows, active, isFirst, onType, value = '', ...look } = question;
  const picker = vscode.window.createQuickPick<Row>();
  const hasPrompt = 'prompt' in picker;
  Object.assign(picker, { value, ...look, busy: true, buttons: isFirst ? [] : [vscode.QuickInputButtons.Back] });
  // In VS Code 1.105, a list has no line for a prompt.
  if (look.prompt && !hasPrompt) picker.title = `${look.title}: ${look.prompt}`;
  if (onType) picker.onDidChangeValue(onType);
  const reply = untilAnswered(picker, () => picker.selectedItems[0]);
  const items = await Promise.race([rows, reply.then(() => undefined)]);
  if (items) {
    Object.assign(picker, { items, busy: false });
    const row = items.find(({ label }) => label === active);
    if (row) picker.activeItems = [row];
  }
  return reply;
}

/** The question stays open for as long as `accepted` gives nothing. */
function untilAnswered<T>(
  input: vscode.InputBox | vscode.QuickPick<vscode.QuickPickItem>,
  accepted: () => T | undefined,
): Promise<Reply<T>> {
  input.ignoreFocusOut = true;
  return new Promise<Reply<T>>((resolve) => {
    input.onDidAccept(() => {
      const answer = accepted();
      if (answer !== undefined) resolve(answer);
    });
    input.onDidTriggerButton(() => resolve(BACK));
    input.onDidHide(() => resolve(undefined));
    input.show();
  }).finally(() => input.dispose());
}
