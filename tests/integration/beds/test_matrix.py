"""The transparency matrix on the providers that need a guest or conda-forge."""

from rig.beds import special_beds
from rig.matrix import matrix

globals().update(matrix(__name__, special_beds()))
