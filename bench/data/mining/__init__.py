"""Inventories and test sets from the definitions that authors write."""
