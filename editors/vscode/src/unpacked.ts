// The text of gzipped dumps, which the editor would take for binary files.
import * as fs from "node:fs/promises";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import * as vscode from "vscode";

const SCHEME = "ascend-unpacked";
const GZIP_MARK = Buffer.from([0x1f, 0x8b]);
const MOST_MEGABYTES = 256;

export function provideUnpacked(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent(uri) {
      const packed = await fs.readFile(JSON.parse(uri.query).file);
      const text = await promisify(gunzip)(packed, { maxOutputLength: MOST_MEGABYTES * 2 ** 20 }).catch((error) => {
        throw error instanceof RangeError
          ? new Error(vscode.l10n.t("the dump unpacks to more than {0} MB", MOST_MEGABYTES))
          : error;
      });
      return text.toString();
    },
  });
}

/** The address at which a file can be read. That of unpacked text changes with the file, so it is never stale. */
export async function readable(uri: vscode.Uri): Promise<vscode.Uri> {
  const file = await fs.open(uri.fsPath);
  try {
    const { buffer } = await file.read(Buffer.alloc(GZIP_MARK.length));
    if (!buffer.equals(GZIP_MARK)) return uri;
    const query = JSON.stringify({ file: uri.fsPath, modified: (await file.stat()).mtimeMs });
    return uri.with({ scheme: SCHEME, path: uri.path.replace(/\.gz$/, ""), query });
  } finally {
    await file.close();
  }
}
