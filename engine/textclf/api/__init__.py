"""The functions that `textclf` offers. Each does what the command of its name does."""
