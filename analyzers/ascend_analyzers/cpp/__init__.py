"""Preprocessing and a bounded evaluator over tree-sitter. Knows nothing of OpDef."""
