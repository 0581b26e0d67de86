// The Agent Client Protocol over the streams of an agent's process. Each way in which that fails becomes an `AgentError`.
import readline from 'node:readline';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';
import * as l10n from '@vscode/l10n';
import { messageOf, orUndefined } from '../base/errors.js';
import type { AgentProcess } from '../draft/commands/agent-process.js';
import { describeEnd, type ProcessResult } from '../exec/run-process.js';
import { truncated } from '../protocol/truncate.js';
import { AgentError } from './agent-error.js';
import { missingAgent, type Launch } from './launch.js';

/** What the agent can ask of Tiller, and tell it. */
export interface Client {
  update(update: acp.SessionUpdate): void;
  requestPermission(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse>;
  readFile(request: acp.ReadTextFileRequest): Promise<acp.ReadTextFileResponse>;
  writeFile(request: acp.WriteTextFileRequest): Promise<void>;
}

/** The protocol has dropped `session/set_model` for options, and some agents still have only that. */
type Requests = acp.AgentRequestParamsByMethod & { 'session/set_model': { sessionId: string; modelId: string } };
type Responses = acp.AgentRequestResponsesByMethod & { 'session/set_model': unknown };

const AUTHENTICATION_REQUIRED = -32000;
const INTERNAL_ERROR = -32603;
const COMMAND_NOT_FOUND = 127;
/** A process that has closed its output is usually about to exit, and its exit says more. */
const EXIT_WAIT_MS = 1500;
const MAX_LINE_CHARACTERS = 300;
const MAX_ERROR_LINES = 8;
const NOT_SIGNED_IN =
  /\b401\b|unauthori[sz]ed|authentication|invalid (x-)?api.key|\/login|(log|sign)(ged|ed)? in again|refresh token/i;

export class AgentConnection {
  /** The latest line of its output, if that is not the protocol. */
  private strayLine: string | undefined;
  /** Whether it has gone on with the protocol after a stray line, as an agent does that only logs to the wrong stream. */
  isNoisy = false;
  private hasEnded = false;

  static async open(launch: Launch, process: AgentProcess, client: Client): Promise<AgentConnection> {
    const sdk = await import('@agentclientprotocol/sdk');
    const answered = <T>(work: Promise<T>): Promise<T> =>
      work.catch((error: unknown) => Promise.reject(new sdk.RequestError(INTERNAL_ERROR, messageOf(error))));
    const { input, output } = process.streams;
    const connection = sdk
      .client({ name: 'tiller' })
      .onNotification('session/update', ({ params }) => client.update(params.update))
      .onRequest('session/request_permission', ({ params }) => answered(client.requestPermission(params)))
      .onRequest('fs/read_text_file', ({ params }) => answered(client.readFile(params)))
      .onRequest('fs/write_text_file', ({ params }) => answered(client.writeFile(params)))
      .connect(sdk.ndJsonStream(Writable.toWeb(input), Readable.toWeb(output) as ReadableStream<Uint8Array>));
    return new AgentConnection(launch, process, connection);
  }

  private constructor(
    readonly launch: Launch,
    readonly process: AgentProcess,
    private readonly connection: acp.ClientConnection,
  ) {
    const lines = readline.createInterface({ input: process.streams.output });
    lines.on('line', (line) => this.noteLine(line)).on('error', () => undefined);
    void process.ended.then(() => {
      this.hasEnded = true;
      connection.close();
    });
  }

  get isOpen(): boolean {
    return !this.hasEnded && !this.connection.signal.aborted;
  }

  async request<Method extends keyof Requests>(method: Method, params: Requests[Method]): Promise<Responses[Method]> {
    try {
      const name: string = method;
      return ((await this.connection.agent.request(name, params)) ?? {}) as Responses[Method];
    } catch (error) {
      throw await this.explain(error);
    }
  }

  cancel(sessionId: string): void {
    this.connection.agent.notify('session/cancel', { sessionId }).catch(() => undefined);
  }

  describeStrayLine(): string | undefined {
    if (this.strayLine === undefined) return undefined;
    return l10n.t('{0} printed something that is not the Agent Client Protocol: {1}', this.launch.name, this.strayLine);
  }

  close(): Promise<void> {
    this.connection.close();
    return this.process.stop();
  }

  private noteLine(line: string): void {
    if (line.trim() === '') return;
    const isMessage = orUndefined(() => 'jsonrpc' in (JSON.parse(line) as object)) ?? false;
    this.isNoisy ||= isMessage && this.strayLine !== undefined;
    this.strayLine = isMessage ? undefined : truncated(line.trim(), MAX_LINE_CHARACTERS);
  }

  private async explain(error: unknown): Promise<AgentError> {
    const { name, known } = this.launch;
    const { code, data } = error as { code?: unknown; data?: unknown };
    const isAnswer = typeof code === 'number';
    const result = isAnswer ? undefined : await Promise.race([this.process.ended, sleep(EXIT_WAIT_MS)]);
    if (result) return this.explainEnd(result);

    const details =
      typeof data === 'object' && data ? Object.values(data).filter((value) => typeof value === 'string') : [];
    const words = truncated([...new Set([messageOf(error), ...details])].join(': '), 4 * MAX_LINE_CHARACTERS);
    const said = isAnswer
      ? l10n.t('{0} says: {1}', name, words)
      : l10n.t('The connection to {0} broke: {1}', name, words);
    if (code !== AUTHENTICATION_REQUIRED && !NOT_SIGNED_IN.test(words)) return new AgentError('agent-failed', said);
    const advice = known
      ? l10n.t('Run "{0}" in a terminal to sign in, and then try again.', known.signIn)
      : l10n.t("Sign in with the agent's own command in a terminal, and then try again.");
    return new AgentError('agent-sign-in', `${said}\n${advice}`);
  }

  private explainEnd({ end, output }: ProcessResult): AgentError {
    const { name, known, argv } = this.launch;
    const lastLines = output
      .trim()
      .split('\n')
      .slice(-MAX_ERROR_LINES)
      .map((line) => truncated(line, MAX_LINE_CHARACTERS));
    if (end.kind === 'exited' && end.code === COMMAND_NOT_FOUND && output.includes(argv[0]))
      return missingAgent({ command: argv[0] }, known);
    const lines = [
      l10n.t('{0} ended unexpectedly ({1}).', name, describeEnd(end)),
      this.describeStrayLine(),
      ...lastLines,
    ];
    return new AgentError('agent-failed', this.process.forUser(lines.filter(Boolean).join('\n')));
  }
}
