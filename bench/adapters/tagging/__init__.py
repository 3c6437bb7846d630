"""Models that label every word, and are not told where the abbreviations are (Cevik et al.)."""
