"""Unlabelled notes, streamed from wherever they are kept."""
