from contextlib import closing

import pytest

from paritygate import Gate
from servers import Postgres, Redis


@pytest.fixture
def events():
    return []


@pytest.fixture
def gate(events):
    return Gate(on_event=events.append)


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture
def redis_server():
    with closing(Redis()) as server:
        yield server
