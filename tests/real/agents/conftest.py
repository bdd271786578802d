"""The `client` fixture. A test names its adapters with `under`."""

import pytest


@pytest.fixture
def client(request, project):
    adapter = request.param
    return adapter(project)
