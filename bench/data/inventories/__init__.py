"""The candidate senses of abbreviations."""
