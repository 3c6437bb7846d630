"""Registries, folds, runs and results."""
