"""One thin estimator per file, on the base classes in `base`."""
