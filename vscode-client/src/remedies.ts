// What a click on the status bar item offers.

import * as vscode from "vscode";
import type { FileStatus, StatusBar } from "./status";

interface Remedy extends vscode.QuickPickItem {
  apply: () => unknown;
}

// The problem's text can quote an endpoint's reply, so only these commands are taken from it.
const OLLAMA_COMMAND = /`(ollama (?:serve|pull \w[\w.:/-]*))`/g;

const runs = (label: string, command: string, ...rest: unknown[]): Remedy => ({
  label,
  apply: () => vscode.commands.executeCommand(command, ...rest),
});

const OPEN_SETTINGS = runs("$(gear) Open settings", "workbench.action.openSettings", "@ext:testcritic.testcritic");
const SHOW_OUTPUT = runs("$(output) Show output", "testcritic.showOutput");
const SHOW_PROBLEMS = runs("$(list-unordered) Show findings", "workbench.actions.view.problems");

export async function offerRemedies(bar: StatusBar): Promise<void> {
  const status = bar.active;
  const remedies = status ? remediesFor(status) : [runs("$(refresh) Restart server", "testcritic.restart")];
  const chosen = await vscode.window.showQuickPick([...remedies, OPEN_SETTINGS, SHOW_OUTPUT], {
    title: "testcritic",
    // Unlike a notification, a placeholder turns no text into a link.
    placeHolder: bar.failure ?? status?.problem ?? status?.summary,
  });
  await chosen?.apply();
}

function remediesFor(status: FileStatus): Remedy[] {
  switch (status.state) {
    case "working":
      return [runs("$(stop-circle) Cancel", "testcritic.cancel"), SHOW_PROBLEMS];
    case "unlisted":
      return [SHOW_PROBLEMS];
    case "ready":
      return [SHOW_PROBLEMS, runs("$(beaker) Critique this file", "testcritic.critiqueFile")];
    case "modelFailed":
      return [
        ...[...(status.problem ?? "").matchAll(OLLAMA_COMMAND)].map(([, command = ""]) => typesInTerminal(command)),
        runs("$(refresh) Ask the model again", "testcritic.critiqueFile"),
        runs("$(key) Set an API key", "testcritic.setKey"),
        { label: "$(circle-slash) Turn the model off", description: "analysis goes on", apply: turnModelOff },
      ];
  }
}

function typesInTerminal(command: string): Remedy {
  return {
    label: `$(terminal) ${command}`,
    description: "typed into a terminal, for you to run",
    apply: () => {
      const terminal = vscode.window.createTerminal("testcritic");
      terminal.show();
      terminal.sendText(command, false);
    },
  };
}

function turnModelOff(): Thenable<void> {
  return vscode.workspace.getConfiguration("testcritic").update("useModel", false, vscode.ConfigurationTarget.Global);
}
