// Wires the commands and editor events to the server. All judging happens there.

import * as vscode from "vscode";
import { removeKey, setKey } from "./keys";
import { Server } from "./server";
import { EXPLAIN_STATUS, StatusBar } from "./status";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel("testcritic", { log: true });
  const status = new StatusBar();
  const server = new Server(context, output, status);
  const commands = {
    "testcritic.critiqueFile": () => server.execute("critiqueFile", activeEditor().document.uri.toString()),
    "testcritic.critiqueTest": () => server.execute("critiqueTest", ...cursor()),
    "testcritic.proveTest": () => server.execute("proveTest", ...cursor()),
    "testcritic.cancel": () => server.execute("cancel"),
    "testcritic.setKey": () => setKey(context.secrets),
    "testcritic.removeKey": () => removeKey(context.secrets),
    "testcritic.restart": () => server.restart(),
    "testcritic.showOutput": () => {
      output.show();
    },
    [EXPLAIN_STATUS]: () => status.explain(),
  };
  context.subscriptions.push(
    output,
    status,
    ...Object.entries(commands).map(([id, run]) => vscode.commands.registerCommand(id, run)),
    context.secrets.onDidChange(() => server.sendSession()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.sendSession()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (["testcritic.interpreter", "testcritic.executable"].some((name) => change.affectsConfiguration(name))) {
        void server.restart();
      } else if (change.affectsConfiguration("testcritic")) {
        void server.announceSettings();
      }
    }),
  );
  running = server;
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (editor === undefined) {
    throw new Error("Open a test file first.");
  }
  return editor;
}

function cursor(): [uri: string, line: number] {
  const { document, selection } = activeEditor();
  return [document.uri.toString(), selection.active.line];
}
