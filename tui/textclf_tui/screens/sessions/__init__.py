"""The Sessions pane: the saved runs."""
