// Says in full what the status bar item abbreviates, and offers the next step.

import * as vscode from "vscode";
import { MessageType, type ShowMessageParams } from "vscode-languageclient/node";
import type { Choice, FileStatus } from "./files";
import { choose, runInTerminal, useSharedModel } from "./models";

export const USE_HOSTED_MODEL = "testcritic.useHostedModel";

interface Remedy extends vscode.MessageItem {
  apply: () => unknown;
}

// No shell reads anything else into this.
const PLAIN_PULL = /^ollama pull \w[\w.:/-]*$/;

const runs = (title: string, command: string, ...rest: unknown[]): Remedy => ({
  title,
  apply: () => vscode.commands.executeCommand(command, ...rest),
});
const inTerminal = (title: string, command: string): Remedy => ({
  title,
  apply: () => {
    runInTerminal(command);
  },
});

const OPEN_SETTINGS = runs("Settings", "workbench.action.openSettings", "@ext:testcritic.testcritic");
const SHOW_FINDINGS = runs("Show Findings", "workbench.actions.view.problems");

export function explainFailure(failure: string): Promise<void> {
  const remedies = [runs("Restart", "testcritic.restart"), runs("Show Output", "testcritic.showOutput"), OPEN_SETTINGS];
  return offer(vscode.window.showErrorMessage, failure, remedies);
}

/** A notification without a button is cut off after one line. */
export function showMessage({ type, message }: ShowMessageParams): Promise<void> {
  const show = type === MessageType.Info ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  return offer(show, message, [SHOW_FINDINGS]);
}

export function explainFile(status: FileStatus): Promise<void> {
  const { state, kind, firstSteps } = status;
  if (state === "modelFailed" && firstSteps) {
    const isUp = kind === "missing_model";
    const cause = isUp ? "Ollama lacks the model" : `Ollama is not ${firstSteps.hasOllama ? "running" : "installed"}`;
    const text = `${cause}, so only analysis has read these tests. ${firstSteps.needs} Each save tries again.`;
    const remedies = firstSteps.choices.flatMap((choice) => remediesOf(choice, isUp, firstSteps.hasOllama));
    return offer(vscode.window.showWarningMessage, text, remedies);
  }
  const show = status.problem === null ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  return offer(show, status.problem ?? status.summary, remediesFor(status));
}

async function offer(show: typeof vscode.window.showErrorMessage, text: string, remedies: Remedy[]): Promise<void> {
  // A notification makes `[text](command:…)` a live link.
  const chosen = await show(text.replaceAll("](", "] ("), ...remedies);
  await chosen?.apply();
}

function remediesFor({ state, kind, takesKey }: FileStatus): Remedy[] {
  switch (state) {
    case "working":
      return [runs("Cancel", "testcritic.cancel"), SHOW_FINDINGS];
    case "ready":
      return [SHOW_FINDINGS, runs("Critique This File", "testcritic.critiqueFile")];
    case "modelFailed":
      return [
        ...(kind === "auth" && takesKey ? [runs("Set API Key", "testcritic.setKey")] : []),
        runs("Retry", "testcritic.critiqueFile"),
        OPEN_SETTINGS,
      ];
    case "unlisted":
      return [SHOW_FINDINGS];
    default:
      return [SHOW_FINDINGS, OPEN_SETTINGS];
  }
}

function remediesOf({ id, command }: Choice, isUp: boolean, hasOllama: boolean): Remedy[] {
  switch (id) {
    case "pull":
      if (isUp) {
        return PLAIN_PULL.test(command) ? [inTerminal("Pull It", command)] : [];
      }
      return [
        hasOllama
          ? inTerminal("Start Ollama", "ollama serve")
          : runs("Get Ollama", "vscode.open", vscode.Uri.parse("https://ollama.com")),
      ];
    case "shared":
      return [{ title: "Use Shared", apply: useSharedModel }];
    case "hosted":
      return [runs("Use Hosted", USE_HOSTED_MODEL)];
    case "none":
      return [{ title: "No Model", apply: () => choose({ useModel: false }) }];
  }
}
