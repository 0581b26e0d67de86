import { messageOf } from '../../base/errors.js';
import type { ModelRouter } from '../../model/router.js';
import { checkSetup, reportText } from '../../session/doctor/doctor.js';
import { noModel } from '../../model/no-model.js';
import { hostConfig, modelName, routerFor, type HostOptions } from '../host.js';
import { printJson, printStatus } from '../terminal/text.js';

export interface DoctorOptions extends HostOptions {
  cwd: string;
  json?: boolean;
}

const MODEL_SET_UP = 'Set TILLER_MODEL, OPENAI_BASE_URL and OPENAI_API_KEY or, for Claude, ANTHROPIC_API_KEY.';

/** False if any part fails. A warning is no failure. */
export async function doctor(options: DoctorOptions, version: string, signal: AbortSignal): Promise<boolean> {
  const config = { ...hostConfig(options, routerOrReason(options)), cwd: options.cwd };
  const onStart = (part: string): void => {
    if (process.stderr.isTTY) printStatus(`${part}…`, 'dim');
  };
  const report = await checkSetup(config, { host: `tiller ${version}`, modelSetUp: MODEL_SET_UP, signal, onStart });
  if (options.json) printJson({ type: 'result', ...report });
  else process.stdout.write(reportText(report));
  return report.diagnoses.every(({ status }) => status !== 'failed');
}

function routerOrReason(options: HostOptions): ModelRouter {
  try {
    return modelName(options) ? routerFor(options) : noModel();
  } catch (error) {
    return noModel(messageOf(error));
  }
}
