"""Leaderboards, built from saved predictions alone."""
