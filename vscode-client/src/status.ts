// The status bar item: the state of the active test file, or why there is no server.

import * as vscode from "vscode";
import { explainFailure, explainFile } from "./remedies";

/** The server's `testcritic/status` notification. `summary` and `problem` may quote a file or a model. */
export interface FileStatus {
  uri: string;
  state: "working" | "ready" | "unlisted" | "modelFailed";
  findings: number;
  unjudged: number;
  unread: number;
  summary: string;
  problem: string | null;
  cause: string | null;
}

export const EXPLAIN_STATUS = "testcritic.explainStatus";

export class StatusBar implements vscode.Disposable {
  /** Why the server is not running. */
  failure: string | undefined;
  private readonly files = new Map<string, FileStatus>();
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  private readonly owned = vscode.Disposable.from(
    this.item,
    vscode.window.onDidChangeActiveTextEditor(() => {
      this.render();
    }),
    vscode.workspace.onDidCloseTextDocument((document) => this.files.delete(document.uri.toString())),
  );

  constructor() {
    this.item.name = "testcritic";
    this.item.command = EXPLAIN_STATUS;
  }

  private get active(): FileStatus | undefined {
    return this.files.get(vscode.window.activeTextEditor?.document.uri.toString() ?? "");
  }

  update(status: FileStatus): void {
    this.files.set(status.uri, status);
    this.render();
  }

  /** Forgets what a server that is gone has said. */
  reset(failure?: string): void {
    this.failure = failure;
    this.files.clear();
    this.render();
  }

  async explain(): Promise<void> {
    if (this.failure !== undefined) {
      await explainFailure(this.failure);
    } else if (this.active) {
      await explainFile(this.active);
    }
  }

  dispose(): void {
    this.owned.dispose();
  }

  private render(): void {
    const status = this.active;
    if (this.failure !== undefined) {
      this.show("$(error) testcritic: not running", this.failure, "errorBackground");
    } else if (status === undefined) {
      this.item.hide();
    } else {
      const tooltip = [status.summary, status.problem].filter(Boolean).join("\n");
      // No colour for a file that is not read: it would flash with each half-typed line.
      this.show(label(status), tooltip, status.state === "modelFailed" ? "warningBackground" : undefined);
    }
  }

  private show(text: string, tooltip: string, background?: string): void {
    this.item.text = text;
    // A plain string, so it is not rendered as Markdown.
    this.item.tooltip = tooltip;
    this.item.backgroundColor = background ? new vscode.ThemeColor(`statusBarItem.${background}`) : undefined;
    this.item.show();
  }
}

function label(status: FileStatus): string {
  switch (status.state) {
    case "working":
      return "$(sync~spin) testcritic: working";
    case "unlisted":
      return "$(warning) testcritic: file not read";
    case "modelFailed":
      return `$(warning) testcritic: ${counts(status)}, ${modelFailure(status.cause)}`;
    case "ready":
      return `$(beaker) testcritic: ${counts(status)}`;
  }
}

function counts({ findings, unjudged, unread, state }: FileStatus): string {
  const parts = [`${findings} ${findings === 1 ? "finding" : "findings"}`];
  if (unjudged > 0) {
    parts.push(`${unjudged} not judged`);
  }
  if (unread > 0 && state === "ready") {
    parts.push(`${unread} not read by the model`);
  }
  return parts.join(", ");
}

function modelFailure(cause: string | null): string {
  if (cause === "model_unavailable") {
    return "model offline";
  }
  return cause === "budget" ? "over budget" : "model failed";
}
