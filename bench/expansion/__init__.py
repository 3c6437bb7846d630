"""Finding the abbreviations in new notes, and writing them out."""
