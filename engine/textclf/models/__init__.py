"""The models: one file each, listed in `table`."""
