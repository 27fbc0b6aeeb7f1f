"""The Data pane. Nothing in it imports NumPy or Arrow before the first rows are read, on a thread."""
