"""Readers that turn files into documents, inventories and ontologies."""
