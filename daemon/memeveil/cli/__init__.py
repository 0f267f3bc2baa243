"""The `memeveil` command."""
