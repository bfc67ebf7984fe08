import pytest

from provider import serving


@pytest.fixture
def provider():
    with serving() as provider:
        yield provider
