"""Multibody dynamics with the same bits in Python as on the chip.

Units are SI. A pose is a 4x4 homogeneous matrix. A twist or a wrench has six entries, the linear
ones first, in world axes. Arrays may be anything that NumPy can convert, and results are float64.
"""

from ._native import *  # noqa: F403
from ._native import __all__ as __all__
from ._native import __version__ as __version__
