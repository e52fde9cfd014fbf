import * as vscode from "vscode";

export const SECTION = "ascend-lsp";
// The server rejects keys that it does not know.
const EXTENSION_ONLY = ["server.path", "trace.server"];

export type Table = { [key: string]: unknown };

/** The server's settings as nested tables. A default is left out, since it would override `ascend-lsp.toml`. */
export function settingsSetByUser(declared: string[]): Table {
  const configuration = vscode.workspace.getConfiguration(SECTION);
  const settings: Table = {};
  for (const name of declared.map((id) => id.slice(SECTION.length + 1))) {
    const sources = configuration.inspect(name);
    if (EXTENSION_ONLY.includes(name) || (sources?.workspaceValue ?? sources?.globalValue ?? null) === null) continue;
    const [group = name, key] = name.split(".");
    const value = configuration.get(name);
    settings[group] = key ? { ...(settings[group] as Table | undefined), [key]: value } : value;
  }
  return settings;
}

/** The server lays later settings over those it started with, so what has been removed since needs a null. */
export function replacing(initial: Table, current: Table): Table {
  return { ...Object.fromEntries(Object.keys(initial).map((key) => [key, null])), ...current };
}
