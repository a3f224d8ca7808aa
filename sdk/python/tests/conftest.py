"""Real servers and desktops, from the binary that ONCEWARD_BINARY names."""

import os
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import closing
from pathlib import Path

import pytest

from onceward import AsyncOnceward, Onceward
from world import Desktop, Server

# Nothing that a framework does here may leave this computer.
os.environ |= {"OPENAI_AGENTS_DISABLE_TRACING": "1", "OTEL_SDK_DISABLED": "true", "NO_PROXY": "127.0.0.1"}


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"


@pytest.fixture(scope="session")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with closing(Server(tmp_path_factory.mktemp("server"))) as server:
        yield server


@pytest.fixture
def client(server: Server) -> Iterator[Onceward]:
    with Onceward(server.url, server.key) as client:
        yield client


@pytest.fixture
async def async_client(server: Server) -> AsyncIterator[AsyncOnceward]:
    async with AsyncOnceward(server.url, server.key) as client:
        yield client


@pytest.fixture
def desktop(server: Server, tmp_path: Path) -> Iterator[Desktop]:
    """The desktop of a new user, which runs commands unasked."""
    with closing(Desktop(server, f"user/{secrets.token_hex(4)} é", tmp_path, "--allow", "terminal")) as desktop:
        yield desktop
