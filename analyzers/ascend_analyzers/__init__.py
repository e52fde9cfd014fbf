"""Analysis of Ascend operator sources. Knows no LSP, no URIs and no terminal; start at `analysis`."""
