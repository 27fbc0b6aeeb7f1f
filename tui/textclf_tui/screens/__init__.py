"""The six panes and the dialogs."""
