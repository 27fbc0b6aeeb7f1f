"""The Train pane: the settings form, the open run, and a search's leaderboard."""
