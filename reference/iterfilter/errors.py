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
    """No choice of originals fits this η and σ: the run lost over 2η of its mass, or over ηn rows are not finite."""


class NoMassLeft(IterfilterError):
    """A threshold below C* let the filter remove every point, so there is no mean."""
