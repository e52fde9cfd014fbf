"""The tiling of an ordinary operator: its function, its data and its key. The sizes exist only at run time."""
