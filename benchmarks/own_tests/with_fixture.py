"""One test of a running server, many times over. bare.py makes the same exchange without the kit."""

import os

import pytest


@pytest.mark.parametrize("number", range(int(os.environ["TESTS"])))
def test_sampling(sampling_server, number):
    call = sampling_server(os.environ["URL"]).call("test_sampling", {"prompt": "Hello."}, model=[f"Answer {number}."])
    assert f"Answer {number}." in call.text
