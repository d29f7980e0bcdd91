"""The routines of the Classification toolbox for MATLAB, under their own names and arguments."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
