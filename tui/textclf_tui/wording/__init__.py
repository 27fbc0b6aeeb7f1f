"""What the commands and the app both put into words. Nothing here knows Textual or click."""
