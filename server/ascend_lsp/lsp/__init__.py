"""The language server: pygls handlers around `Analysis`."""
