const editor = acquireVsCodeApi();

// Captured, so that VS Code's own handler does not also try to open the address.
document.addEventListener(
  "click",
  (event) => {
    const link = event.target.closest("a[href]");
    if (!link) return;
    event.preventDefault();
    event.stopPropagation();
    editor.postMessage({ type: "link", href: link.getAttribute("href") });
  },
  true,
);
