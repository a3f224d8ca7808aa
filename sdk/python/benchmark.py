"""Time a call through the package beside the same request made bare: benchmark.py USER CALLS.

`make bench BENCH=Python` runs it, with a server and a desktop that answers `echo` at once.
"""

import asyncio
import secrets
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from os import environ

import httpx2

from onceward import AsyncOnceward, Onceward

ARGS = {"text": "x" * 200}
WARM_UP = 20


async def compare(
    name: str, count: int, ours: Callable[[], Awaitable[str]], bare: Callable[[], Awaitable[str]]
) -> None:
    """Print the two medians. The two take turns, so that a busy moment costs both alike."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(WARM_UP + count):
        for call, taken in zip((ours, bare), times, strict=True):
            began = time.perf_counter()
            if (outcome := await call()) != "succeeded":
                raise SystemExit(f"a call settled as {outcome}")
            taken.append(time.perf_counter() - began)
    with_package, without = (statistics.median(taken[WARM_UP:]) * 1000 for taken in times)
    print(f"{name}\tp50 {with_package:.2f} ms, bare {without:.2f} ms: {with_package / without:.2f}x (n={count})")


async def main(user: str, count: int) -> None:
    """Compare each client with the HTTP library that it is built on."""
    server, headers = environ["ONCEWARD_SERVER"], {"Authorization": f"Bearer {environ['ONCEWARD_KEY']}"}
    turn, async_turn = Onceward().turn(user=user), await AsyncOnceward().turn(user=user)
    http, async_http = httpx2.Client(headers=headers), httpx2.AsyncClient(headers=headers)

    def submit(turn_id: str) -> httpx2.Request:
        body = {"key": secrets.token_hex(16), "tool": "echo", "args": ARGS}
        return http.build_request("POST", f"{server}/v1/turns/{turn_id}/calls?waitMs=25000", json=body)

    async def sync_call() -> str:
        return turn.run("echo", ARGS).settlement.outcome

    async def sync_bare() -> str:
        return str(http.send(submit(turn.id)).json()["settlement"]["outcome"])

    async def async_call() -> str:
        return (await async_turn.run("echo", ARGS)).settlement.outcome

    async def async_bare() -> str:
        return str((await async_http.send(submit(async_turn.id))).json()["settlement"]["outcome"])

    await compare("sync", count, sync_call, sync_bare)
    await compare("async", count, async_call, async_bare)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2])))
