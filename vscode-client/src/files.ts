// What the server has said of each test file, open or not.

import * as vscode from "vscode";

export interface Choice {
  id: "pull" | "shared" | "hosted" | "none";
  command: string;
}

/** The server's `testcritic/status` notification. `summary` and `problem` may quote a file or a model. */
export interface FileStatus {
  uri: string;
  /** Null for a file that is not open. */
  version: number | null;
  state: "working" | "ready" | "unlisted" | "badSettings" | "modelFailed" | "proofFailed" | "notReviewed";
  findings: number;
  unjudged: number;
  unread: number;
  groups: { id: string; title: string; count: number }[];
  summary: string;
  label: string | null;
  problem: string | null;
  kind: string | null;
  /** Whether a stored key would go to the server that failed. */
  takesKey?: boolean;
  firstSteps: { needs: string; hasOllama: boolean; choices: Choice[] } | null;
}

export class Files implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<FileStatus | undefined>();
  private readonly byUri = new Map<string, FileStatus>();
  readonly onDidChange = this.changed.event;
  /** Why the server is not running. */
  failure: string | undefined;
  /** Whether these are all of the workspace's test files. */
  isWhole = false;

  get all(): FileStatus[] {
    return [...this.byUri.values()];
  }

  get active(): FileStatus | undefined {
    return this.byUri.get(vscode.window.activeTextEditor?.document.uri.toString() ?? "");
  }

  update(sent: FileStatus): void {
    const status = { ...sent, uri: vscode.Uri.parse(sent.uri).toString() };
    if (status.state === "notReviewed") {
      this.byUri.delete(status.uri);
    } else {
      this.byUri.set(status.uri, status);
    }
    this.changed.fire(status);
  }

  noteWhole(): void {
    this.isWhole = true;
    this.changed.fire(undefined);
  }

  /** Forgets what a server that is gone has said. */
  reset(failure?: string): void {
    this.failure = failure;
    this.isWhole = false;
    this.byUri.clear();
    this.changed.fire(undefined);
  }

  dispose(): void {
    this.changed.dispose();
  }
}
