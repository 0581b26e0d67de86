/** What a tool call would do. */
export type Action =
  | { kind: 'read' }
  | { kind: 'write' }
  /** A command of the model's in the draft. */
  | {
      kind: 'command';
      command: string;
      /** Asks for the hosts that the command names, and for the registries of the package managers that it runs. */
      network?: boolean | undefined;
      /** Other destinations that it asks for, as "host" or "host:port". */
      hosts?: string[] | undefined;
      /** The port of a service on the host's loopback. */
      port?: number | undefined;
      /** Asks for the real secrets in place of their stand-ins. */
      secrets?: boolean | undefined;
      isBackground?: boolean | undefined;
    }
  /** A run of a check, which asks for `hosts` once it is seen to need them. It `isUnseen` if the user did not name it. */
  | { kind: 'check'; command: string; hosts?: string[] | undefined; isUnseen?: boolean | undefined }
  | { kind: 'handoff'; command: string }
  /** An external agent runs in the draft, and may reach `hosts`. */
  | { kind: 'agent'; name: string; hosts: string[] }
  | { kind: 'fetch'; url: string }
  /** Without `tool`, the call only lists tools. `readsOnly` is the server's own claim. */
  | { kind: 'mcp'; server?: string | undefined; tool?: string; readsOnly?: boolean | undefined };

export function isReadOnlyAction(action: Action): boolean {
  return action.kind === 'mcp' ? !action.tool || action.readsOnly === true : ['read', 'fetch'].includes(action.kind);
}
