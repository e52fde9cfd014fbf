// Markdown as a page that can load nothing but our own style sheet and script.
import { randomUUID } from "node:crypto";
import MarkdownIt from "markdown-it";

const renderer = new MarkdownIt({ html: false }).disable("image");
renderer.validateLink = (url) => url.startsWith("file:");

export function pageOf(markdown: string, styleAddress: string, scriptAddress: string): string {
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'; base-uri 'none'`;
  const { escapeHtml } = renderer.utils;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" nonce="${nonce}" href="${escapeHtml(styleAddress)}">
</head>
<body>
<main>${renderer.render(markdown)}</main>
<script nonce="${nonce}" src="${escapeHtml(scriptAddress)}"></script>
</body>
</html>`;
}
