"""Scores and what is learned from them. Nothing here imports torch or scikit-learn."""
