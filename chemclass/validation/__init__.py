"""Judging models on rows that did not train them."""
