// The protocol stack. It is loaded only when the server is started.
import * as vscode from "vscode";
import {
  type ClientCapabilities,
  CreateFile,
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  type InitializeParams,
  LanguageClient,
  RevealOutputChannelOn,
  State,
  type WorkspaceEdit,
} from "vscode-languageclient/node";
import { withSpacedTables } from "./hover";
import type { Located } from "./locate";
import { replacing, SECTION, type Table } from "./settings";

/** What every command takes. */
export interface Arguments extends Table {
  uri: string;
  position?: { line: number; character: number };
}

export interface Reply {
  choices?: { argument: string; prompt: string; options: string[]; labels?: string[]; is_typed?: boolean };
  markdown?: string;
  data?: Table | null;
}

export type Runner = (command: string, given: Arguments) => Promise<void>;

// By suffix, since VS Code has no language for CMake, CSV or TOML. The server goes by a file's content.
const SUFFIXES =
  "cpp,cc,cxx,h,hpp,hh,hxx,inc,inl,asc,json,ini,cmake,txt,md,sh,toml,yaml,csv,py,pbtxt,prototxt,textproto";
const DOCUMENTS = [
  { scheme: "file", pattern: `**/*.{${SUFFIXES}}` },
  ...["file", "untitled"].flatMap((scheme) => ["cpp", "ascir", "tifwkgr"].map((language) => ({ scheme, language }))),
];

export class Client extends LanguageClient {
  private readonly currentSettings: () => Table;

  constructor(located: Located, log: vscode.LogOutputChannel, settings: () => Table, run: Runner) {
    const initial = settings();
    const current = () => replacing(initial, settings());
    super(
      SECTION,
      "Ascend",
      { command: located.command, args: ["server"], options: { cwd: located.cwd } },
      {
        documentSelector: DOCUMENTS,
        initializationOptions: initial,
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: {
          // The library registers the server's commands itself. Lenses and code actions arrive here.
          executeCommand: (command, given, next) => (given[0]?.uri ? run(command, given[0]) : next(command, given)),
          provideHover: async (document, position, token, next) =>
            withSpacedTables(await next(document, position, token)),
          workspace: {
            configuration: (request) => request.items.map(current),
            handleApplyEdit: async (request, next) => {
              const result = await next(request, new vscode.CancellationTokenSource().token);
              if ("applied" in result && result.applied) await saveNewFiles(request.edit);
              return result;
            },
          },
        },
      },
    );
    this.currentSettings = current;
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    const capabilities: ClientCapabilities = params.capabilities;
    capabilities.experimental = {
      ...capabilities.experimental,
      ascendPicker: true,
      ascendViewer: true,
      ascendFiles: true,
    };
  }

  get hasStopped(): boolean {
    return this.state !== State.Running && this.state !== State.Starting;
  }

  offers(command: string): boolean {
    return this.initializeResult?.capabilities.executeCommandProvider?.commands.includes(command) ?? false;
  }

  sendSettings(): Promise<void> {
    return this.sendNotification(DidChangeConfigurationNotification.type, { settings: this.currentSettings() });
  }

  ask(command: string, given: Arguments): Promise<Reply> {
    return this.sendRequest(ExecuteCommandRequest.type, { command, arguments: [given] });
  }
}

/** An edit leaves a new file empty on disk, with its text in an unsaved editor. */
async function saveNewFiles(edit: WorkspaceEdit): Promise<void> {
  for (const { uri } of edit.documentChanges?.filter(CreateFile.is) ?? []) {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    if (document.isDirty && !(await document.save()))
      throw new Error(vscode.l10n.t("{0} could not be saved", document.fileName));
  }
}
