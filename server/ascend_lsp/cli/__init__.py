"""Subcommands and output formats."""
