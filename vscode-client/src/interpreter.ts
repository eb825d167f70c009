// Finds the Python that runs the bundled server.

import { execFile } from "node:child_process";
import { readdir, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";

export interface Interpreter {
  executable: string;
  version: [major: number, minor: number, micro: number];
}

const PYTHON_NAME = /^python(3(\.1[1-9])?)?(\.exe)?$/i;
const TOO_OLD_NAME = /^python(2\.\d|3\.\d|3\.10)m?$/;
const PROBE_TIMEOUT_MS = 20_000;

/** -I and -S keep the working folder, PYTHONPATH and every installed package off the server's import path. */
export function launchArguments(launcher: string, ...rest: string[]): string[] {
  return ["-I", "-S", launcher, ...rest];
}

/** Rejects, with the reason, unless the bundle has a build for this Python. */
export async function probe(python: string, launcher: string): Promise<Interpreter> {
  // Not in the workspace: a version manager's shim obeys files in its working folder.
  const options = { cwd: path.dirname(launcher), timeout: PROBE_TIMEOUT_MS, windowsHide: true };
  const { stdout } = await promisify(execFile)(python, launchArguments(launcher, "--probe"), options);
  return JSON.parse(stdout) as Interpreter;
}

/** The newest, because the server can read only the syntax that its interpreter knows. */
export async function newestInterpreter(
  launcher: string,
  workspace: string[],
  log: (line: string) => void,
): Promise<Interpreter | undefined> {
  const probes = await Promise.allSettled((await candidates(workspace)).map((python) => probe(python, launcher)));
  const usable: Interpreter[] = [];
  for (const result of probes) {
    if (result.status === "fulfilled") {
      usable.push(result.value);
    } else {
      log(`Passed over a Python. ${String(result.reason)}`);
    }
  }
  return usable.sort((a, b) => b.version[1] - a.version[1] || b.version[2] - a.version[2])[0];
}

async function candidates(workspace: string[]): Promise<string[]> {
  const forbidden = [...workspace, ...(await Promise.all(workspace.map(resolveLinks)))];
  const isAllowed = (file: string) => !forbidden.some((folder) => contains(folder, file));
  const files = (await Promise.all((await searchFolders()).map(entries))).flat();
  const distinct = new Set<string>();
  for (const python of files.filter((file) => PYTHON_NAME.test(path.basename(file)) && isAllowed(file))) {
    const target = await resolveLinks(python);
    if (isAllowed(target) && !isKnownUnfit(target)) {
      // A link to a version manager works only under the link's own name.
      distinct.add(PYTHON_NAME.test(path.basename(target)) ? target : python);
    }
  }
  return [...distinct];
}

/** PATH, and where installers put Python without adding it to a desktop program's PATH. */
async function searchFolders(): Promise<string[]> {
  const { PATH = "", PYENV_ROOT = path.join(homedir(), ".pyenv"), LOCALAPPDATA = "", ProgramFiles = "" } = process.env;
  const onPath = PATH.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  if (process.platform === "win32") {
    const parents = [path.join(LOCALAPPDATA, "Programs", "Python"), ProgramFiles];
    const installs = (await Promise.all(parents.map(entries))).flat();
    return [...onPath, ...installs.filter((folder) => path.basename(folder).startsWith("Python3"))];
  }
  const parents = [path.join(PYENV_ROOT, "versions"), path.join(homedir(), ".local", "share", "uv", "python")];
  const installs = (await Promise.all(parents.map(entries))).flat();
  return [
    // pyenv's shims are slow, and lead only to the versions that are searched directly.
    ...onPath.filter((folder) => folder !== path.join(PYENV_ROOT, "shims")),
    "/opt/homebrew/bin",
    "/usr/local/bin",
    ...installs.map((folder) => path.join(folder, "bin")),
  ];
}

function isKnownUnfit(python: string): boolean {
  // Apple's is too old, or else opens a dialog that offers the developer tools.
  const isApples = process.platform === "darwin" && python === "/usr/bin/python3";
  return isApples || TOO_OLD_NAME.test(path.basename(python));
}

function contains(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

async function entries(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.map((name) => path.join(folder, name));
}

function resolveLinks(file: string): Promise<string> {
  return realpath(file).catch(() => file);
}
