import type { DraftCommands } from '../draft/commands/draft-commands.js';
import { hostLoopback, localUrlsIn, type Loopback } from '../exec/network/loopback.js';

/** The way to the servers that a draft's background processes run, whichever those are at the moment. */
export function draftLoopback(commands: DraftCommands): Loopback {
  const { background } = commands;
  const current = async (): Promise<Loopback | undefined> => {
    if (background.running === 0) return undefined;
    return (await commands.hasSandbox())
      ? commands.workReplica?.loopback()
      : hostLoopback(() => background.hostPorts());
  };
  return {
    ports: async () => (await (await current())?.ports()) ?? [],
    async connect(port) {
      const loopback = await current();
      // Where the loopback is the machine's own, the user's app may have taken the port since.
      if (!loopback || (loopback.isShared && !(await loopback.ports()).includes(port)))
        throw new Error(`Nothing listens on port ${port} in the draft.`);
      return loopback.connect(port);
    },
  };
}

/** An address for each server of the draft. Those that a process has printed come first, with their paths. */
export async function serverUrls(commands: DraftCommands): Promise<URL[]> {
  const ports = await draftLoopback(commands).ports();
  const printed = commands.background.list().flatMap(({ output }) => localUrlsIn(output));
  const urls = [...printed, ...ports.sort((a, b) => a - b).map((port) => new URL(`http://localhost:${port}/`))];
  for (const url of urls) url.hostname = 'localhost';
  return urls.filter(
    ({ port }, at) => ports.includes(Number(port)) && urls.findIndex((url) => url.port === port) === at,
  );
}
