"""Text in and out. The libraries of the `text` extra are imported only when they are needed."""
