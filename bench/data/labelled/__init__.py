"""Labelled datasets: the published ones, and users' own files."""
