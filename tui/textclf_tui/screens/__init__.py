"""The five panes and the dialogs."""
