"""Metrics and tables, computed from saved predictions."""
