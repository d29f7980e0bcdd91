"""Treatments of the data, which are learnt within each fold and saved with the model."""
