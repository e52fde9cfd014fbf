// The status bar's item: the target SoC of the file in front, and a picker to change it.
import * as vscode from "vscode";
import type { Server } from "./server";
import { SECTION } from "./settings";

interface Facts {
  version: string;
  soc: string | null;
  settingsFile: string | null;
  socs: string[];
}

const SELECT_SOC = "ascend-lsp.selectSoc";

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 101);
  private readonly subscriptions: vscode.Disposable[];
  private watcher: vscode.FileSystemWatcher | undefined;
  // It stays the same while a webview or a panel has the focus.
  private lastFile: vscode.Uri | undefined;
  private refreshes = 0;

  constructor(private readonly server: Server) {
    const refresh = () => this.refresh();
    this.item.name = vscode.l10n.t("Ascend Target SoC");
    this.subscriptions = [
      this.item,
      server.onDidChange(refresh),
      vscode.window.onDidChangeActiveTextEditor(refresh),
      vscode.workspace.onDidSaveTextDocument((document) => document.fileName.endsWith(".toml") && refresh()),
      vscode.commands.registerCommand(SELECT_SOC, () => this.selectSoc()),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async refresh(): Promise<void> {
    const { state } = this.server;
    const turn = ++this.refreshes;
    if (state === "idle") return;
    this.watchSettingsFiles();
    const facts = await this.facts();
    if (turn !== this.refreshes) return;
    const running = `$(chip) ${facts ? (facts.soc ?? vscode.l10n.t("Any SoC")) : "Ascend"}`;
    this.item.text = { starting: "$(loading~spin) Ascend", failed: "$(error) Ascend", running }[state];
    this.item.backgroundColor = state === "failed" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    this.item.command = state === "failed" ? "ascend-lsp.restart" : facts ? SELECT_SOC : "ascend-lsp.showLog";
    this.item.tooltip = tooltip(state, facts);
    this.item.accessibilityInformation = { label: facts ? `Ascend: ${socText(facts)}` : stateText(state) };
    this.item.show();
  }

  private watchSettingsFiles(): void {
    if (this.watcher) return;
    this.watcher = vscode.workspace.createFileSystemWatcher("**/{ascend-lsp,pyproject}.toml");
    const events = [this.watcher.onDidCreate, this.watcher.onDidChange, this.watcher.onDidDelete];
    this.subscriptions.push(this.watcher, ...events.map((on) => on(() => this.refresh())));
  }

  private async facts(): Promise<Facts | undefined> {
    const inFront = vscode.window.activeTextEditor?.document.uri;
    if (inFront?.scheme === "file") this.lastFile = inFront;
    const uri = this.lastFile ?? vscode.workspace.workspaceFolders?.[0]?.uri;
    const client = this.server.running;
    if (!uri || !client?.offers("ascend.status")) return undefined;
    try {
      return (await client.ask("ascend.status", { uri: uri.toString() })).data as unknown as Facts;
    } catch (error) {
      this.server.log.warn(`The server gave no status: ${error}`);
      return undefined;
    }
  }

  private async selectSoc(): Promise<void> {
    if (!(await this.server.connection())) return;
    const facts = await this.facts();
    if (!facts)
      return void vscode.window.showInformationMessage(vscode.l10n.t("ascend-lsp: open a file of an operator first."));
    const items: (vscode.QuickPickItem & { soc?: string })[] = [
      ...facts.socs.map((soc) => ({
        label: soc,
        soc,
        description: soc === facts.soc ? vscode.l10n.t("current") : undefined,
      })),
      { label: "", kind: vscode.QuickPickItemKind.Separator },
      {
        label: vscode.l10n.t("Any SoC"),
        description: vscode.l10n.t("no target, whatever ascend-lsp.toml says"),
        soc: "",
      },
      { label: vscode.l10n.t("Reset"), description: vscode.l10n.t("leave it to ascend-lsp.toml") },
    ];
    const picked = await vscode.window.showQuickPick(items, { placeHolder: vscode.l10n.t("Target SoC") });
    const { Workspace, Global } = vscode.ConfigurationTarget;
    const target = vscode.workspace.workspaceFolders?.length ? Workspace : Global;
    if (picked) await vscode.workspace.getConfiguration(SECTION).update("soc", picked.soc, target);
  }
}

function socText(facts: Facts): string {
  return vscode.l10n.t("Target SoC: {0}", facts.soc ?? vscode.l10n.t("none"));
}

function stateText(state: Server["state"]): string {
  if (state === "failed") return vscode.l10n.t("ascend-lsp is not running");
  return state === "starting" ? vscode.l10n.t("ascend-lsp is starting") : vscode.l10n.t("ascend-lsp is running");
}

function tooltip(state: Server["state"], facts: Facts | undefined): vscode.MarkdownString {
  const text = new vscode.MarkdownString();
  text.isTrusted = { enabledCommands: ["ascend-lsp.restart", "ascend-lsp.showLog"] };
  const lines = facts
    ? [
        `ascend-lsp ${facts.version}`,
        socText(facts),
        vscode.l10n.t("Settings file: {0}", facts.settingsFile ?? vscode.l10n.t("none")),
      ]
    : [stateText(state)];
  for (const line of lines) text.appendText(line).appendMarkdown("\n\n");
  return text.appendMarkdown(
    vscode.l10n.t("[Restart](command:ascend-lsp.restart) · [Show log](command:ascend-lsp.showLog)"),
  );
}
