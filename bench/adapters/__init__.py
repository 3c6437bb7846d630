"""Models. A card in `models/` names the class that it runs."""
