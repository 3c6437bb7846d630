"""Concepts with their terms and parents."""
