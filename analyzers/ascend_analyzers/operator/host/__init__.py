"""Tiling and infer code. There is too much of it to parse, so the few places that matter are found in the text."""
