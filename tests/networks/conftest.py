import pytest
from oracle import fresh_settings

import tensorkit


@pytest.fixture(autouse=True)
def seeded():
    with fresh_settings(tensorkit):
        yield
