"""Protects a Google ADK app. Needs `paritygate[adk]`.

`GatePlugin` covers every agent of a runner, and is all that most apps need. `guard_model` covers
one model, where there is no plugin.
"""

from ._model import guard_model
from ._plugin import HEALTH_RAISED_KEY, GatePlugin

__all__ = ["HEALTH_RAISED_KEY", "GatePlugin", "guard_model"]
