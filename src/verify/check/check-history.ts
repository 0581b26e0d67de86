import { commandsIn } from '../../exec/shell-syntax.js';
import type { CommandEnd, RecordedEvent } from '../../protocol/events/events.js';
import type { Refusals } from '../../protocol/events/permissions.js';
import type { TestReport } from '../reports/report.js';

export interface CheckRun {
  passed: boolean;
  end: CommandEnd;
  output: string;
  /** All the output of a failure that names no test, if `output` lacks its middle. */
  whole?: string | undefined;
  /** The ignored files and folders that the check wrote. */
  built: string[];
  /** The installs that the draft needs, and that did not run. */
  missedInstalls: string[];
  refusals?: Refusals | undefined;
  /** Built programs that contain the path of the user's real folder, and that the check did not rebuild. */
  unmapped?: string[] | undefined;
  /** The addresses at which the check reached the user's running app, or looked for it. */
  apps?: string[] | undefined;
  /** Absent if the runner is unknown. */
  report: TestReport | undefined;
  ms: number;
  /** Whether the previous run on the same files had the same result. Absent unless both runs exited by themselves. */
  lastTime?: 'same' | 'different' | undefined;
}

const MAX_REMEMBERED = 100;

/** The latest result for each command and content, as a fold over the event log. A rewind removes no result. */
export class CheckHistory {
  private readonly runs = new Map<string, Extract<RecordedEvent, { type: 'check' }> & Pick<CheckRun, 'lastTime'>>();

  private handoff = '';

  apply(event: RecordedEvent): void {
    if (event.type === 'tool-start' && event.name === 'handoff') this.handoff = event.subject;
    if (event.type === 'tool-result' && event.name === 'handoff' && event.status === 'ok')
      this.forgetFailures(this.handoff);
    if (event.type === 'user-command-end') this.forgetFailures(event.command);
    if (event.type !== 'check' || event.key === undefined) return;
    const earlier = this.runs.get(event.key);
    const isComparable = earlier?.end.kind === 'exited' && event.end.kind === 'exited';
    const lastTime = !isComparable ? undefined : earlier.passed === event.passed ? 'same' : 'different';
    this.runs.delete(event.key);
    this.runs.set(event.key, { ...event, lastTime });
    for (const oldest of [...this.runs.keys()].slice(0, -MAX_REMEMBERED)) this.runs.delete(oldest);
  }

  get(key: string): CheckRun | undefined {
    const event = this.runs.get(key);
    if (!event) return undefined;
    const { passed, end, output, whole, refusals, unmapped, lastTime } = event;
    // Logs of the first release lack these three.
    const { built = [], missedInstalls = [], ms = 0 } = event;
    const report = event.report === undefined ? undefined : (JSON.parse(event.report) as TestReport);
    return { passed, end, output, whole, built, missedInstalls, refusals, unmapped, ms, lastTime, report };
  }

  /** A command in the real workspace, such as a migration, can fix a failure without changing any file. */
  private forgetFailures(command: string): void {
    if (commandsIn(command).every(([program]) => program === 'git' || program === 'gh')) return;
    for (const [key, { passed }] of this.runs) if (!passed) this.runs.delete(key);
  }
}
