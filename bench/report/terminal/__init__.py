"""Reports for the terminal. Names are printed as text, never read as markup."""
