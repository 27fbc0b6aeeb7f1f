"""The Evaluate pane: scores, the rows behind them, curves and thresholds."""
