"""A stand-in for Microsoft's Python extension. It offers its API only in a workspace with a `selected-env` folder."""

import json
import zipfile

_MANIFEST = {
    "name": "python",
    "publisher": "ms-python",
    "version": "1.0.0",
    "engines": {"vscode": "^1.91.0"},
    "main": "main.js",
    "activationEvents": [],
    "capabilities": {"untrustedWorkspaces": {"supported": True}},
}
_MAIN = """
const vscode = require("vscode");
exports.activate = () => {
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => `${folder.uri.fsPath}/selected-env`);
  const selected = folders.find(require("fs").existsSync);
  const environments = {
    getActiveEnvironmentPath: () => ({ path: `${selected}/bin/python` }),
    onDidChangeActiveEnvironmentPath: new vscode.EventEmitter().event,
  };
  return selected && { environments };
};
"""


def write_vsix(path):
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("extension/package.json", json.dumps(_MANIFEST))
        package.writestr("extension/main.js", _MAIN)
    return path
