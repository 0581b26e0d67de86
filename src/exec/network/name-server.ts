import type dgram from 'node:dgram';
import dnsPacket from 'dns-packet';

const NO_SUCH_NAME = 3;

/** Answers the name lookups of a sandbox from `addressOf`. No lookup goes on to a real server, since a name can carry data. */
export function serveNames(socket: dgram.Socket, addressOf: (name: string) => Promise<string | undefined>): void {
  const answer = async (query: Buffer): Promise<Buffer> => {
    const { id, questions = [] } = dnsPacket.decode(query);
    const { name = '', type } = questions[0] ?? {};
    const address = type === 'A' || type === 'AAAA' ? await addressOf(name) : undefined;
    return dnsPacket.encode({
      id,
      type: 'response',
      flags: dnsPacket.RECURSION_DESIRED | dnsPacket.RECURSION_AVAILABLE | (address ? 0 : NO_SUCH_NAME),
      questions,
      answers: address && type === 'A' ? [{ type, name, ttl: 0, data: address }] : [],
    });
  };
  socket.on('error', () => undefined);
  socket.on('message', (query, { address, port }) => {
    // A query that cannot be read gets no answer, as from any name server.
    answer(query)
      .then((response) => socket.send(response, port, address))
      .catch(() => undefined);
  });
}
