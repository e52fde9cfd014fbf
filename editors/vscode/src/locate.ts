// Finds the server: by the setting, in a Python environment, then on PATH. An untrusted folder has no say.
import { execFile } from "node:child_process";
import { access, constants, stat } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { SECTION } from "./settings";

export interface Located {
  command: string;
  origin: string;
  version: string;
  cwd: string;
}

/** The part of the Python extension's API that is used here. */
interface PythonApi {
  environments: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
    onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
  };
}

const PATH_SETTING = `${SECTION}.server.path`;
const IS_WINDOWS = process.platform === "win32";
const PROGRAM = IS_WINDOWS ? "ascend-lsp.exe" : "ascend-lsp";
const SCRIPTS = IS_WINDOWS ? "Scripts" : "bin";
const VERSION_TIMEOUT_MS = 60_000;

/** Throws an error whose message tells the user what to do. */
export async function locate(log: vscode.LogOutputChannel): Promise<Located> {
  const configured = configuredPath();
  // A launcher such as pyenv's picks its program by the working directory.
  const cwd = trustedFolders()[0]?.fsPath ?? homedir();
  for await (const [command, origin] of configured ? candidatesFor(configured) : candidates(log)) {
    if (await isProgram(command)) return { command, origin, cwd, version: await versionOf(command, cwd) };
    log.debug(`No server at ${command}`);
  }
  if (configured)
    throw new Error(vscode.l10n.t("The setting {0} names “{1}”, which is not a program.", PATH_SETTING, configured));
  const where = vscode.env.remoteName ? vscode.l10n.t(" on the remote machine") : "";
  throw new Error(
    vscode.l10n.t(
      "The ascend-lsp server was not found. Install it{0} with Python 3.10 or newer: run “pip install .” in a checkout of ascend-lsp, or “pip install” its wheel. If it is installed, set {1}.",
      where,
      PATH_SETTING,
    ),
  );
}

export async function pythonApi(log: vscode.LogOutputChannel): Promise<PythonApi | undefined> {
  if (!vscode.workspace.isTrusted) return undefined;
  try {
    const api = await vscode.extensions.getExtension<PythonApi>("ms-python.python")?.activate();
    return api?.environments ? api : undefined;
  } catch (error) {
    log.warn(`The Python extension did not start: ${error}`);
    return undefined;
  }
}

function trustedFolders(): vscode.Uri[] {
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  return folders.map((folder) => folder.uri).filter((uri) => uri.scheme === "file");
}

function configuredPath(): string | undefined {
  const sourcesIn = (folder?: vscode.Uri) =>
    vscode.workspace.getConfiguration(SECTION, folder).inspect<unknown>("server.path");
  const ofFolders = trustedFolders().map((folder) => sourcesIn(folder)?.workspaceFolderValue);
  const ofWorkspace = vscode.workspace.isTrusted ? sourcesIn()?.workspaceValue : undefined;
  const texts = [...ofFolders, ofWorkspace, sourcesIn()?.globalValue].filter((value) => typeof value === "string");
  return texts.map((text) => text.trim()).find(Boolean);
}

function candidatesFor(configured: string): [string, string][] {
  const given = configured.replace(/^(~|\$\{userHome\})(?=[\\/])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
  const relativeTo = /[\\/]/.test(given) ? trustedFolders().map((folder) => folder.fsPath) : searchPath();
  const paths = path.isAbsolute(given) ? [given] : relativeTo.map((folder) => path.join(folder, given));
  return paths
    .flatMap((found) => (IS_WINDOWS ? [found, `${found}.exe`] : [found]))
    .map((found) => [found, "the setting"]);
}

async function* candidates(log: vscode.LogOutputChannel): AsyncGenerator<[string, string]> {
  const python = await pythonApi(log);
  const folders = trustedFolders();
  for (const folder of folders.length ? folders : [undefined]) {
    // An interpreter, or the folder of an environment.
    const selected = python?.environments.getActiveEnvironmentPath(folder).path;
    if (!selected || !path.isAbsolute(selected)) continue;
    const beside = path.dirname(selected);
    for (const place of [path.join(selected, SCRIPTS), beside, path.join(beside, SCRIPTS)]) {
      yield [path.join(place, PROGRAM), "the selected Python environment"];
    }
  }
  const local = folders.flatMap((folder) => [".venv", "venv"].map((name) => path.join(folder.fsPath, name)));
  for (const prefix of [...local, process.env.VIRTUAL_ENV, process.env.CONDA_PREFIX]) {
    if (prefix && path.isAbsolute(prefix)) yield [path.join(prefix, SCRIPTS, PROGRAM), "a Python environment"];
  }
  for (const folder of searchPath()) yield [path.join(folder, PROGRAM), "PATH"];
  // Where pipx, uv and `pip install --user` put it. A remote session's PATH often lacks it.
  yield [path.join(homedir(), ".local", "bin", PROGRAM), "the user's programs"];
}

/** A relative entry would stand for the open folder. */
function searchPath(): string[] {
  return (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
}

async function isProgram(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}

/** A broken install fails here once, with its own words, and not five times over as a crashing server. */
async function versionOf(command: string, cwd: string): Promise<string> {
  let output: string;
  try {
    output = (await promisify(execFile)(command, ["--version"], { cwd, timeout: VERSION_TIMEOUT_MS })).stdout;
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    throw new Error(vscode.l10n.t("{0} does not run: {1}", command, stderr?.trim().split("\n").at(-1) || message), {
      cause: error,
    });
  }
  const version = /^ascend-lsp (\S+)/m.exec(output)?.[1];
  if (!version)
    throw new Error(
      vscode.l10n.t("{0} is not ascend-lsp. Point {1} at the program of that name.", command, PATH_SETTING),
    );
  return version;
}
