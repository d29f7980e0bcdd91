"""Classification for chemometrics, with the numbers of the Classification toolbox for MATLAB."""

import lazy_loader

__version__ = "0.2.0"

# The public names are listed in __init__.pyi, and each is loaded at its first use: scikit-learn
# alone takes a second to import, which the measures and the command line's help do not need.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
