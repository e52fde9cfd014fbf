"""How often the garbage collector runs."""

import gc


def collect_less_often() -> None:
    """Importing and evaluating make many objects and few cycles; the default spends a fifth of a run on them."""
    gc.set_threshold(50_000, 20, 100)
