// Nothing is started or shown until a file, a folder or a command says that this window is about Ascend.
import * as vscode from "vscode";
import { Commands } from "./commands";
import { kindOf } from "./recognise";
import { Server } from "./server";
import { Status } from "./status";
import { Viewer } from "./viewer";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const manifest = context.extension.packageJSON;
  const started = new Server(Object.keys(declaredSettings(manifest)), (name, given) => commands.run(name, given));
  const viewer = new Viewer(context.extensionUri);
  const commands: Commands = new Commands(started, viewer);
  server = started;

  const relabelled = new Set<string>();
  const examine = (document: vscode.TextDocument) => {
    const kind = kindOf(document);
    if (document === vscode.window.activeTextEditor?.document) {
      void vscode.commands.executeCommand("setContext", "ascend-lsp.fileKind", kind);
    }
    if (kind) void started.ensureStarted();
    // Only once, so that the user can change it back.
    if (kind === "ascir" && document.languageId === "plaintext" && !relabelled.has(document.uri.toString())) {
      relabelled.add(document.uri.toString());
      void vscode.languages.setTextDocumentLanguage(document, "ascir");
    }
  };
  const examineFolders = async () => {
    if (await hasMarkerFile(manifest.activationEvents)) await started.ensureStarted();
  };

  context.subscriptions.push(
    started,
    viewer,
    commands.register(),
    new Status(started),
    vscode.workspace.onDidOpenTextDocument(examine),
    vscode.workspace.onDidSaveTextDocument(examine),
    vscode.window.onDidChangeActiveTextEditor((editor) => editor && examine(editor.document)),
    vscode.workspace.onDidChangeWorkspaceFolders(examineFolders),
  );
  vscode.workspace.textDocuments.forEach(examine);
  if (server.state === "idle") void examineFolders();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}

function declaredSettings(manifest: { contributes: { configuration: { properties: object }[] } }): object {
  return Object.assign({}, ...manifest.contributes.configuration.map((group) => group.properties));
}

/** VS Code does not say which event activated an extension, so the manifest's patterns are searched for again. */
async function hasMarkerFile(events: string[]): Promise<boolean> {
  const patterns = events.flatMap((event) => event.split("workspaceContains:").slice(1));
  return (await vscode.workspace.findFiles(`{${patterns.join(",")}}`, undefined, 1)).length > 0;
}
