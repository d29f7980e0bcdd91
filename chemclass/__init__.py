"""Classification for chemometrics."""

__version__ = "0.1.0"
