"""The exceptions that users can meet. Each message names the cause and, where there is one, the cure."""


class IterfilterError(Exception):
    """The base of every exception that the project raises on purpose."""


class InvalidData(IterfilterError, ValueError):
    """The points are not a non-empty table of finite real numbers."""


class InvalidParameter(IterfilterError, ValueError):
    """η, σ or another setting is outside its range."""


class TooLarge(IterfilterError, ValueError):
    """The input is past a stated limit."""


class AssumptionViolated(IterfilterError):
    """The run lost more than 2η of its mass, which proves that no choice of originals fits this η and σ."""


class NoMassLeft(IterfilterError):
    """A threshold below C* let the filter remove every point, so there is no mean."""
