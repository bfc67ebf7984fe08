"""A deterministic safety gate for LLM assistants that take food orders.

>>> from paritygate import Gate
>>> Gate().check_input("Is there milk in the scone?").blocked
True
"""

from ._gate import Gate
from ._native import MAX_SCAN_BYTES, SAFE_RESPONSE, Match, Policy, Scrubber, Verdict, __version__

# Importing `typing` or `dataclasses` takes longer than loading the core and running a check, so
# the names that need them are loaded on first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._conversation import Conversation
    from ._errors import Diagnostic, OrderError, PolicyError, SignatureError
    from ._order import PricedItem, PricedOrder, verify_order
    from ._self_test import ExampleFailure, SelfTest
    from ._signing import ReplayStore, Signer, Verified, Verifier, request_scope
    from ._sse import sse_refusal
else:
    _LAZY_NAMES = {
        "._conversation": ["Conversation"],
        "._errors": ["Diagnostic", "OrderError", "PolicyError", "SignatureError"],
        "._order": ["PricedItem", "PricedOrder", "verify_order"],
        "._self_test": ["ExampleFailure", "SelfTest"],
        "._signing": ["ReplayStore", "Signer", "Verified", "Verifier", "request_scope"],
        "._sse": ["sse_refusal"],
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
    "MAX_SCAN_BYTES",
    "SAFE_RESPONSE",
    "Conversation",
    "Diagnostic",
    "ExampleFailure",
    "Gate",
    "Match",
    "OrderError",
    "Policy",
    "PolicyError",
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
