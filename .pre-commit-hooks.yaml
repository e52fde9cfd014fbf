# There is no file filter: ascend-lsp recognises its files by content, and pre-commit takes UTF-16 for binary.
# Run serially, an operator is checked once however many of its files changed.
- id: ascend-lsp-check
  name: ascend-lsp check
  description: Check the Ascend operators that the changed files belong to.
  entry: ascend-lsp check --allow-empty --force-exclude
  language: python
  require_serial: true

- id: ascend-lsp-fix
  name: ascend-lsp check --fix
  description: Check the Ascend operators that the changed files belong to, and apply the safe fixes.
  entry: ascend-lsp check --fix --allow-empty --force-exclude
  language: python
  require_serial: true
