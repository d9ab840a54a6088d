"""The transparency matrix on the software providers."""

from rig.beds import software_beds
from rig.matrix import matrix

globals().update(matrix(__name__, software_beds()))
