"""The layers that a share is made of."""

from memrato.memory import layers
from memrato.memory.layers import Layer
from memrato.project import Place

LAYERS = ("project", "local")


def own_layers(place: Place) -> list[Layer]:
    """The only files that a share reads, or proposes to change."""
    return [layers.require(place, name) for name in LAYERS]
