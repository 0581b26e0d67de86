import type * as vscode from 'vscode';

/** What a window needs to take up a chat after a reload. */
interface Bookmark {
  runId: string;
  folder: string;
  /** The sequence number of the last event whose messages went back to the input box. */
  returnedUpTo: number;
}

/** The window's open chats, and which of them is in front. */
export class Bookmarks {
  constructor(private readonly state: vscode.Memento) {}

  get all(): Bookmark[] {
    return this.state.get<Bookmark[]>('chats') ?? (this.front ? [this.front] : []);
  }

  get front(): Bookmark | undefined {
    return this.state.get<Bookmark>('chat');
  }

  /** Whether the bookmarks are from an older version, which had one chat in a window. */
  get isLegacyFormat(): boolean {
    return this.state.get('chats') === undefined;
  }

  find(runId: string | undefined): Bookmark | undefined {
    return this.all.find((bookmark) => bookmark.runId === runId);
  }

  async put(bookmark: Bookmark): Promise<void> {
    const all = this.all.map((other) => (other.runId === bookmark.runId ? bookmark : other));
    await this.state.update('chats', all.includes(bookmark) ? all : [...all, bookmark]);
  }

  async remove(runId: string): Promise<void> {
    const others = this.all.filter((bookmark) => bookmark.runId !== runId);
    await this.state.update('chats', others);
  }

  async bringToFront(runId: string | undefined): Promise<void> {
    await Promise.all([this.state.update('chats', this.all), this.state.update('chat', this.find(runId))]);
  }
}
