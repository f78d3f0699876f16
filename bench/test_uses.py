"""The scoring of routes and of symbols without a use. Nothing here runs a tool."""

import pytest

from benchkit.routes import Route, example_url, is_found
from benchkit.unused import shows_no_use


@pytest.mark.parametrize(
    "path", ["/a/{id}/", "a/<int:id>", "/a/:id(/page(/:page))", r"^a/(?P<id>\d+)$", "/a/{b}{c?}"]
)
def test_each_frameworks_pattern_gives_a_url(path):
    assert example_url(path) == "/a/7"


def test_a_route_needs_its_shape_and_its_handler():
    traced = {"name": "Roles.drop", "routes": [{"url": "/roles/:id"}]}
    assert is_found(Route("DELETE", "/roles/{role}", "drop"), traced)
    assert not is_found(Route("DELETE", "/roles/{role}", "show"), traced)
    assert not is_found(Route("DELETE", "/v1/roles/{role}", "drop"), traced)


def test_a_mention_is_a_sign_of_use():
    assert shows_no_use({"callers": []})
    assert not shows_no_use({"callers": [], "mentions": [{"line": 1}]})
