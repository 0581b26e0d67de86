import type dgram from 'node:dgram';
import dnsPacket, { type Answer } from 'dns-packet';

/** Both methods return undefined for a name that is not found. */
export interface Names {
  addressOf(name: string): Promise<string | undefined>;
  /** The servers and options that a database's name stands for, as in a `mongodb+srv` address. */
  recordsOf(name: string, type: 'SRV' | 'TXT'): Promise<Answer[] | undefined>;
}

const NO_SUCH_NAME = 3;

/** Answers the name lookups of a sandbox. No query is forwarded as it is, since a name can carry data. */
export function serveNames(socket: dgram.Socket, names: Names): void {
  const recordsFor = async (name: string, type: string | undefined): Promise<Answer[] | undefined> => {
    if (type === 'SRV' || type === 'TXT') return names.recordsOf(name, type);
    const address = type === 'A' || type === 'AAAA' ? await names.addressOf(name) : undefined;
    if (address === undefined) return undefined;
    return type === 'A' ? [{ type, name, ttl: 0, data: address }] : [];
  };
  const answer = async (query: Buffer): Promise<Buffer> => {
    const { id, questions = [] } = dnsPacket.decode(query);
    const answers = await recordsFor(questions[0]?.name ?? '', questions[0]?.type);
    const flags = dnsPacket.RECURSION_DESIRED | dnsPacket.RECURSION_AVAILABLE | (answers ? 0 : NO_SUCH_NAME);
    return dnsPacket.encode({ id, type: 'response', flags, questions, answers });
  };
  socket.on('error', () => undefined);
  socket.on('message', (query, { address, port }) => {
    // A query that cannot be read gets no answer, as from any name server.
    answer(query)
      .then((response) => socket.send(response, port, address))
      .catch(() => undefined);
  });
}
