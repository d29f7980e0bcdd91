"""A whole analysis in one call, and its one-file HTML report."""
