"""A deterministic safety gate for LLM assistants that take food orders.

>>> from paritygate import Gate
>>> Gate().check_input("Is there milk in the scone?").blocked
True
"""

from ._native import (
    EMERGENCY_RESPONSE,
    MAX_SCAN_BYTES,
    SAFE_RESPONSE,
    Match,
    Model,
    Policy,
    Scrubber,
    Verdict,
    __version__,
)
from .api._gate import Gate

# Importing `typing` or `dataclasses` takes longer than loading the core and running a check, so
# the names that need them are loaded on first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from .api._conversation import Conversation
    from .ffi._errors import Diagnostic, ModelError, OrderError, PolicyError, SignatureError
    from .gate._handoffs import Handoff
    from .guard._order import PricedItem, PricedOrder, verify_order
    from .guard._signing import ReplayStore, Signer, Verified, Verifier, request_scope
    from .policy._refresher import PolicyRefresher
    from .policy._self_test import ExampleFailure, SelfTest
    from .wire._sse import sse_refusal
else:
    _LAZY_NAMES = {
        ".api._conversation": ["Conversation"],
        ".gate._handoffs": ["Handoff"],
        ".ffi._errors": ["Diagnostic", "ModelError", "OrderError", "PolicyError", "SignatureError"],
        ".guard._order": ["PricedItem", "PricedOrder", "verify_order"],
        ".policy._refresher": ["PolicyRefresher"],
        ".policy._self_test": ["ExampleFailure", "SelfTest"],
        ".guard._signing": ["ReplayStore", "Signer", "Verified", "Verifier", "request_scope"],
        ".wire._sse": ["sse_refusal"],
    }

    def __getattr__(name):
        from importlib import import_module

        for module, names in _LAZY_NAMES.items():
            if name in names:
                value = globals()[name] = getattr(import_module(module, __name__), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return list(__all__)


__all__ = [
    "EMERGENCY_RESPONSE",
    "MAX_SCAN_BYTES",
    "SAFE_RESPONSE",
    "Conversation",
    "Diagnostic",
    "ExampleFailure",
    "Gate",
    "Handoff",
    "Match",
    "Model",
    "ModelError",
    "OrderError",
    "Policy",
    "PolicyError",
    "PolicyRefresher",
    "PricedItem",
    "PricedOrder",
    "ReplayStore",
    "Scrubber",
    "SelfTest",
    "SignatureError",
    "Signer",
    "Verdict",
    "Verified",
    "Verifier",
    "__version__",
    "request_scope",
    "sse_refusal",
    "verify_order",
]
