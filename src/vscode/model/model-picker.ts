import * as vscode from 'vscode';
import { listModels } from '../../model/openai/discovery.js';
import { plainText } from '../plain-text.js';
import type { Keys } from './keys.js';
import {
  configuredModel,
  isSameModel,
  modelEntry,
  OPENAI_URL,
  saveModel,
  userSetting,
  type ModelEntry,
} from './model-settings.js';
import { sourcesAtHand, type Offer } from './pick-source.js';
import { ModelSetUp } from './set-up-model.js';

type Row = vscode.QuickPickItem & { take?: () => Promise<void> };

const KEY = 'models';
const MAX_REMEMBERED = 8;

/** Changes the main model. One that has been used before takes one click, and a new one is tested first. */
export class ModelPicker {
  constructor(
    private readonly keys: Keys,
    private readonly state: vscode.Memento,
  ) {}

  async pick(): Promise<void> {
    if (!configuredModel()) return this.setUp();
    const known = await this.remember();
    const rows = known.map((entry): Row => ({
      label: plainText(entry.name),
      description: plainText(entry.vendor || entry.baseUrl || OPENAI_URL),
      iconPath: new vscode.ThemeIcon(isSameModel(configuredModel()?.entry, entry) ? 'check' : 'blank'),
      take: () => saveModel('main', entry),
    }));
    rows.push({
      label: vscode.l10n.t('Set Up Model…'),
      iconPath: new vscode.ThemeIcon('add'),
      alwaysShow: true,
      take: () => this.setUp(),
    });

    const picker = vscode.window.createQuickPick<Row>();
    Object.assign(picker, { title: vscode.l10n.t('Pick Model'), items: rows, busy: true });
    const chosen = new Promise<Row | undefined>((resolve) => {
      picker.onDidChangeSelection(([row]) => row && resolve(row));
      picker.onDidHide(() => resolve(undefined));
    });
    picker.show();
    void this.untried(known).then((more) => {
      const { activeItems } = picker;
      Object.assign(picker, { items: [...rows, ...more], busy: false, activeItems });
    });
    const row = await chosen;
    picker.dispose();
    await row?.take?.();
  }

  async setUp(offer?: Offer, model?: string): Promise<void> {
    await this.remember();
    await new ModelSetUp(this.keys, 'main').run(offer, model);
  }

  /** For a source at hand, by its label and description. A lone model there needs no choosing. */
  async takeOffer(name: string): Promise<void> {
    const { offer } =
      (await sourcesAtHand()).find(({ label, description = '' }) => `${label} ${description}` === name) ?? {};
    await this.setUp(offer, offer?.models.length === 1 ? offer.models[0]?.model : undefined);
  }

  /** The other models of the current server, and those at hand. */
  private async untried(known: ModelEntry[]): Promise<Row[]> {
    const current = mainEntry();
    const baseURL = current && !current.vendor ? current.baseUrl || OPENAI_URL : undefined;
    const ofServer = async (): Promise<{ label: string; offer: Offer }[]> => {
      if (baseURL === undefined) return [];
      const apiKey = await this.keys.get(baseURL);
      const models = await listModels(baseURL, apiKey);
      return [{ label: plainText(baseURL), offer: { place: { baseUrl: baseURL }, apiKey, models } }];
    };
    const [own, atHand] = await Promise.all([ofServer().catch(() => []), sourcesAtHand()]);
    const others = atHand.filter(({ offer: { place } }) => place.vendor !== undefined || place.baseUrl !== baseURL);
    return [...own, ...others].flatMap(({ label, offer }) => {
      const isNew = (name: string): boolean => !known.some((entry) => isSameModel(entry, { name, ...offer.place }));
      const names = offer.models.map(({ model }) => model).filter(isNew);
      const rows = names.map((name) => ({
        label: plainText(name),
        iconPath: new vscode.ThemeIcon('blank'),
        take: () => this.setUp(offer, name),
      }));
      return [{ label, kind: vscode.QuickPickItemKind.Separator }, ...rows];
    });
  }

  /** The models that have been used, the current one first. */
  private async remember(): Promise<ModelEntry[]> {
    const current = mainEntry();
    const earlier = this.state.get<ModelEntry[]>(KEY, []);
    if (!current) return earlier;
    const known = [current, ...earlier.filter((entry) => !isSameModel(entry, current))].slice(0, MAX_REMEMBERED);
    await this.state.update(KEY, known);
    return known;
  }
}

/** One from the environment is left out, since its key is not stored. */
function mainEntry(): ModelEntry | undefined {
  return userSetting('model.name') ? modelEntry.safeParse(configuredModel()?.entry).data : undefined;
}
