// Tries all that a task needs, for Check Setup and `tiller doctor`.
import os from 'node:os';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { messageOf } from '../../base/errors.js';
import { withoutCredentials } from '../../exec/git-config.js';
import { Secrets } from '../../guard/secrets.js';
import { noModel } from '../../model/no-model.js';
import { proxiesInVariables } from '../../net/proxy.js';
import { platform } from '../../platform/platform.js';
import { Home } from '../../store/home.js';
import { escapeRegExp } from '../../text/patterns.js';
import { SessionCatalog } from '../catalog.js';
import { createAgentSession } from '../create-session.js';
import type { AgentSession, SessionConfig } from '../types.js';
import { tryAgent } from './agent.js';
import type { Diagnosis, Outcome } from './diagnosis.js';
import { tryModel } from './model.js';
import { tryGit, trySearch, tryShell } from './programs.js';
import { tryCheck, trySandbox } from './replica.js';

export interface DoctorOptions {
  /** The host's name and version, for the report's first line. */
  host: string;
  /** How a model is set up in this host. */
  modelSetUp: string;
  signal: AbortSignal;
  onStart?: (part: string) => void;
}

export interface SetupReport {
  system: string;
  diagnoses: Diagnosis[];
}

/** The report holds no secret, and no path of the user's home folder. */
export async function checkSetup(config: SessionConfig, options: DoctorOptions): Promise<SetupReport> {
  const { host, modelSetUp, signal, onStart } = options;
  const { cwd, router = noModel(), agent } = config;
  const project = { cwd, python: config.python?.() };
  const pools = (): string => path.dirname(new Home(cwd, config.home).replicas);
  const trials: [string, () => Promise<Outcome>][] = [
    agent
      ? [l10n.t('Agent'), () => Promise.resolve(agent).then(tryAgent)]
      : [l10n.t('Model'), () => tryModel(router, modelSetUp, signal)],
    [l10n.t('Shell'), () => tryShell(signal)],
    ['Git', () => tryGit(cwd)],
    [l10n.t('Search'), () => trySearch(signal)],
    [l10n.t('Sandbox'), () => inOwnSession(config, signal, (session) => trySandbox(session, pools()))],
    [l10n.t("Project's check"), () => inOwnSession(config, signal, (session) => tryCheck(session, project))],
  ];
  const clean = await cleanerFor(config);
  const diagnoses: Diagnosis[] = [];
  for (const [part, trial] of trials) {
    onStart?.(part);
    const outcome = await trial().catch(unexpected);
    signal.throwIfAborted();
    diagnoses.push({
      part,
      ...outcome,
      detail: clean(outcome.detail),
      remedy: outcome.remedy && clean(outcome.remedy),
    });
  }
  const proxy = proxiesInVariables().length > 0 ? `, ${l10n.t('with a proxy variable')}` : '';
  return {
    system: `${host}, Node ${process.versions.node}, ${platform.name} ${os.release()} ${process.arch}${proxy}`,
    diagnoses,
  };
}

/** The report as plain text, to be pasted. */
export function reportText({ system, diagnoses }: SetupReport): string {
  const marks = { ok: '✓', warning: '!', failed: '✗' };
  const entries = diagnoses.map(({ part, status, detail, remedy }) =>
    [`${marks[status]} ${part}: ${detail}`, ...(remedy ? [`→ ${remedy}`] : [])].join('\n').replaceAll('\n', '\n    '),
  );
  return `${[system, '', ...entries].join('\n')}\n`;
}

/** No draft exists here, so a check runs only the user's own code, which they have asked for. It gets no new host. */
async function inOwnSession(
  config: SessionConfig,
  signal: AbortSignal,
  trial: (session: AgentSession) => Promise<Outcome>,
): Promise<Outcome> {
  const approve: SessionConfig['approve'] = ({ action, destinations }) => action?.kind === 'check' && !destinations;
  const session = createAgentSession({ ...config, signal, approve });
  try {
    return await trial(session);
  } finally {
    await session.dispose();
    await new SessionCatalog(config).remove(session.runId);
  }
}

function unexpected(error: unknown): Outcome {
  return {
    status: 'failed',
    detail: messageOf(error),
    remedy: l10n.t('Mend what the message names, and check again.'),
  };
}

async function cleanerFor({ home, router, env }: SessionConfig): Promise<(text: string) => string> {
  const secrets = new Secrets(home, () => env);
  secrets.addProviderKeys((await router?.keys()) ?? []);
  const spellings = [os.homedir(), os.homedir().replaceAll(path.sep, '/')].filter((folder) => folder.length > 1);
  const homeFolder = new RegExp(`(?:${spellings.map(escapeRegExp).join('|') || '$^'})(?![\\w.-])`, 'gi');
  return (text) => withoutCredentials(secrets.redact(text)).replace(homeFolder, '~');
}
