"""Skreta et al.'s last experiment: does expanding abbreviations help a later task?"""
