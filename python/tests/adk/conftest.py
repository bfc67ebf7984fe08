import pytest
from scripted import Chat

from paritygate.adk import GatePlugin, guard_model


@pytest.fixture(params=["plugin", "wrapper"])
def protect(request, gate):
    """Starts a chat with an agent, under the plugin or else under the model wrapper alone."""

    def start(agent, gate=gate, **options):
        if request.param == "plugin":
            return Chat(agent, GatePlugin(gate), **options)
        agent.model = guard_model(agent.model, gate)
        return Chat(agent, **options)

    return start


@pytest.fixture
def orders():
    return []


@pytest.fixture
def place_order(orders):
    def place_order(note: str = "") -> dict:
        """Places the order."""
        orders.append(note)
        return {"status": "placed"}

    return place_order
