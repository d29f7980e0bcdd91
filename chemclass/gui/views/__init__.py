"""The views of the Results page. Each is a function of a `Fit`."""
