"""The Predict pane: answers, and the reasons for them."""
