import * as vscode from 'vscode';
import { listModels } from '../../model/http/discovery.js';
import { OPENAI_URL } from '../../model/servers.js';
import { agentRows, otherAgentRow } from '../external/agent-rows.js';
import { chosenAgentId, saveAgent } from '../external/agent-settings.js';
import { plainText } from '../plain-text.js';
import type { ApiKeys } from './api-keys.js';
import { isSameModel, modelConfigSchema, type ModelConfig } from './model-config.js';
import { configuredModel, saveModel, userSetting } from './model-settings.js';
import { readySources, type Offer } from './pick-source.js';
import { ModelSetUp } from './set-up-model.js';

type Row = vscode.QuickPickItem & { take?: () => Promise<void> };

const KEY = 'models';
const MAX_REMEMBERED = 8;

/** Changes the main model, or picks an external agent. A model that has been used before takes one click, and a new model is tested first. */
export class ModelPicker {
  constructor(
    private readonly keys: ApiKeys,
    private readonly state: vscode.Memento,
  ) {}

  async pick(): Promise<void> {
    const agents = agentRows({ withMissing: true });
    const current = configuredModel();
    const known = await this.remember();
    const rows = known.map((config): Row => ({
      label: plainText(config.name),
      description: plainText(config.vendor || config.baseUrl || OPENAI_URL),
      iconPath: new vscode.ThemeIcon(!chosenAgentId() && isSameModel(current?.config, config) ? 'check' : 'blank'),
      take: () => saveModel('main', config),
    }));
    // A model from the environment is not among those that are remembered.
    if (current && chosenAgentId() && !mainConfig())
      rows.push({
        label: plainText(current.name),
        iconPath: new vscode.ThemeIcon('blank'),
        take: async () => saveAgent(undefined),
      });
    rows.push({
      label: vscode.l10n.t('Set Up Model…'),
      iconPath: new vscode.ThemeIcon('add'),
      alwaysShow: true,
      take: () => this.setUp(),
    });
    rows.push(
      { label: vscode.l10n.t('External agents'), kind: vscode.QuickPickItemKind.Separator },
      ...agents,
      otherAgentRow(),
    );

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
    await new ModelSetUp(this.keys, 'main', await this.remember()).run(offer, model);
  }

  /** Sets up a ready source, named by its label and description. If it has only one model, that is taken. */
  async takeOffer(name: string): Promise<void> {
    const agent = agentRows().find(({ label, description }) => `${label} ${description}` === name);
    if (agent) return agent.take();
    const { offer } =
      (await readySources()).find(({ label, description = '' }) => `${label} ${description}` === name) ?? {};
    await this.setUp(offer, offer?.models.length === 1 ? offer.models[0]?.model : undefined);
  }

  /** The other models of the current server, and the models of ready sources. */
  private async untried(known: ModelConfig[]): Promise<Row[]> {
    const current = mainConfig();
    const baseURL = current && !current.vendor ? current.baseUrl || OPENAI_URL : undefined;
    const ofServer = async (): Promise<{ label: string; offer: Offer }[]> => {
      if (baseURL === undefined) return [];
      const apiKey = await this.keys.get(baseURL);
      const models = await listModels(baseURL, apiKey);
      return [{ label: plainText(baseURL), offer: { place: { baseUrl: baseURL }, apiKey, models } }];
    };
    const [own, ready] = await Promise.all([ofServer().catch(() => []), readySources()]);
    const others = ready.filter(({ offer: { place } }) => place.vendor !== undefined || place.baseUrl !== baseURL);
    return [...own, ...others].flatMap(({ label, offer }) => {
      const isNew = (name: string): boolean => !known.some((config) => isSameModel(config, { name, ...offer.place }));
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
  private async remember(): Promise<ModelConfig[]> {
    const current = mainConfig();
    const earlier = this.state.get<ModelConfig[]>(KEY, []);
    if (!current) return earlier;
    const known = [current, ...earlier.filter((config) => !isSameModel(config, current))].slice(0, MAX_REMEMBERED);
    await this.state.update(KEY, known);
    return known;
  }
}

/** A model from the environment is left out, since its key is not stored. */
function mainConfig(): ModelConfig | undefined {
  return userSetting('model.name') ? modelConfigSchema.safeParse(configuredModel()?.config).data : undefined;
}
