"""Reading and writing files: tables, MATLAB workspaces and saved models."""
