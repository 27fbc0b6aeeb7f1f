"""The comparison that the Sessions pane shows of its marked runs."""
