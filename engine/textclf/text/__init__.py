"""Cleaning, tokenising, the vocabulary and word vectors. Nothing here imports torch."""
