"""A whole study, as the command line and the browser both run it."""
