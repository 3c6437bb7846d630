"""Our own model. docs/hybrid.md explains it."""
