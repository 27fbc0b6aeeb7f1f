"""A saved model at work on labelled rows: its scores on other data, its mistakes and its thresholds."""
