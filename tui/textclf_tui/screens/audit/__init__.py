"""The Audit pane: likely wrong labels, copies and unlabelled rows, and the edits that fix them."""
