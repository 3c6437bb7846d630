"""Training rows made from a corpus, an inventory and an ontology (Skreta et al.)."""
