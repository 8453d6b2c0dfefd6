"""Java beside Python, and beside the other ways to write glue in Java."""
