// Says in full what the status bar item abbreviates, and offers the next step.

import * as vscode from "vscode";
import type { FileStatus } from "./status";

interface Remedy extends vscode.MessageItem {
  apply: () => unknown;
}

// The problem's text can quote an endpoint's reply, so only these commands are taken from it.
const OLLAMA_COMMAND = /`(ollama (?:serve|pull \w[\w.:/-]*))`/g;

const runs = (title: string, command: string, ...rest: unknown[]): Remedy => ({
  title,
  apply: () => vscode.commands.executeCommand(command, ...rest),
});

const OPEN_SETTINGS = runs("Settings", "workbench.action.openSettings", "@ext:testcritic.testcritic");
const SHOW_FINDINGS = runs("Show Findings", "workbench.actions.view.problems");

export function explainFailure(failure: string): Promise<void> {
  const remedies = [runs("Restart", "testcritic.restart"), runs("Show Output", "testcritic.showOutput"), OPEN_SETTINGS];
  return offer(vscode.window.showErrorMessage, failure, remedies);
}

export function explainFile(status: FileStatus): Promise<void> {
  const show = status.problem === null ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  return offer(show, status.problem ?? status.summary, remediesFor(status));
}

async function offer(show: typeof vscode.window.showErrorMessage, text: string, remedies: Remedy[]): Promise<void> {
  // A notification makes `[text](command:…)` a live link.
  const chosen = await show(text.replaceAll("](", "] ("), ...remedies);
  await chosen?.apply();
}

function remediesFor(status: FileStatus): Remedy[] {
  switch (status.state) {
    case "working":
      return [runs("Cancel", "testcritic.cancel"), SHOW_FINDINGS];
    case "unlisted":
      return [OPEN_SETTINGS];
    case "ready":
      return [SHOW_FINDINGS, runs("Critique This File", "testcritic.critiqueFile")];
    case "modelFailed":
      return [...cures(status.problem ?? ""), runs("Retry", "testcritic.critiqueFile"), OPEN_SETTINGS];
  }
}

function cures(problem: string): Remedy[] {
  const commands = [...problem.matchAll(OLLAMA_COMMAND)].map(([, command = ""]) => typesInTerminal(command));
  return /API.key|BEARER_TOKEN/i.test(problem) ? [runs("Set API Key", "testcritic.setKey")] : commands;
}

function typesInTerminal(command: string): Remedy {
  return {
    title: command === "ollama serve" ? "Start Ollama" : "Pull Model",
    apply: () => {
      const terminal = vscode.window.createTerminal("testcritic");
      terminal.show();
      // Left for the user to send: a pull downloads gigabytes.
      terminal.sendText(command, false);
    },
  };
}
