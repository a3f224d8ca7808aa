import asyncio
import base64
import os
import sys
from contextlib import closing
from pathlib import Path

import pytest

import frameworks
from frameworks import CALL_ID, converse
from onceward import AsyncOnceward, Onceward
from onceward.types import Decision, Progress
from world import HELD, Desktop, Server, eventually, shell

pytestmark = pytest.mark.anyio

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


@pytest.fixture(params=["openai_agents", "pydantic_ai"])
def framework(request: pytest.FixtureRequest) -> str:
    return str(request.param)


async def test_approval(framework: str, server: Server, async_client: AsyncOnceward, tmp_path: Path) -> None:
    async def ask(decision: Decision, note: str | None) -> str:
        async def answer(progress: Progress) -> None:
            if progress.call and progress.call.assessment:
                assert progress.call.args == shell("echo ran >>effects; echo $((6*7))")
                assert desktop.effects() == 0
                await async_client.decide(progress.call.id, decision, note)

        turn = await async_client.turn(user=desktop.user)
        return await converse(framework, turn, shell("echo ran >>effects; echo $((6*7))"), on_progress=answer)

    with closing(Desktop(server, f"asked-by-{framework}", tmp_path)) as desktop:
        declined = await ask("skip", "use make instead")
        assert declined.startswith("Nothing ran")
        assert "use make instead" in declined
        assert "42" in await ask("allow", None)
        assert desktop.effects() == 1


async def test_streamed_output(framework: str, async_client: AsyncOnceward, desktop: Desktop) -> None:
    printed: list[str] = []

    def watch(progress: Progress) -> None:
        printed.extend(chunk.text or "" for chunk in progress.chunks)
        if printed:  # so the command ends only if its output came while it ran
            desktop.release()

    read = await converse(framework, await async_client.turn(user=desktop.user), shell(HELD), on_progress=watch)
    assert "".join(printed) == "started\nfinished\n"
    assert "finished" in read
    assert desktop.effects() == 1


@pytest.mark.parametrize("by", ["cancelling the task", "stopping the turn"])
async def test_stop(framework: str, by: str, async_client: AsyncOnceward, client: Onceward, desktop: Desktop) -> None:
    turn, started = await async_client.turn(user=desktop.user), asyncio.Event()
    run = asyncio.create_task(
        converse(framework, turn, shell(HELD), on_progress=lambda p: started.set() if p.chunks else None)
    )
    await asyncio.wait_for(started.wait(), 60)
    if by == "stopping the turn":
        await async_client.stop_turn(turn.id)
        assert "not known whether" in await run
    else:
        run.cancel()
        with pytest.raises(asyncio.CancelledError):
            await run
    call = f"{turn.id}.{CALL_ID}"
    assert (await asyncio.wait_for(async_client.wait(call), 30)).settlement.raw["reason"] == "stopped"
    assert eventually(lambda: client.call(call).resolution).finding == "interrupted"
    assert desktop.effects() == 1


async def test_an_offline_laptop(framework: str, tmp_path: Path) -> None:
    with closing(Server(tmp_path / "server", "--offline-after", "1s")) as server:
        desktop = Desktop(server, "ada", tmp_path, "--allow", "terminal")
        desktop.close()
        with Onceward(server.url, server.key) as watcher:
            eventually(lambda: next(watcher.devices("ada")).presence == "offline")
        async with AsyncOnceward(server.url, server.key) as client:
            turn = await client.turn(user="ada")
            assert (await converse(framework, turn, shell(HELD))).startswith("Nothing ran")
            assert (await client.wait(f"{turn.id}.{CALL_ID}")).settlement.raw["reason"] == "offline"
    assert desktop.effects() == 0


async def test_a_killed_backend_resumes(
    framework: str, server: Server, async_client: AsyncOnceward, desktop: Desktop
) -> None:
    env = os.environ | {"ONCEWARD_SERVER": server.url, "ONCEWARD_KEY": server.key}
    arguments = frameworks.__file__, framework, desktop.user, f"resumed-{framework}", HELD
    backend = await asyncio.create_subprocess_exec(sys.executable, *arguments, env=env)
    try:
        eventually(desktop.effects)
    finally:
        backend.kill()
        await backend.wait()

    turn = await async_client.turn(f"resumed-{framework}", user=desktop.user)
    read = await converse(framework, turn, shell(HELD), on_progress=lambda _: desktop.release())
    assert "started\nfinished" in read
    assert desktop.effects() == 1


async def test_mistakes_and_images_reach_the_model(
    framework: str, async_client: AsyncOnceward, desktop: Desktop
) -> None:
    async def read(args: dict[str, object] | str, name: str) -> str:
        return await converse(framework, await async_client.turn(user=desktop.user), args, name)

    assert "Nothing ran" in await read({"context": "ls"}, "terminal")
    if framework == "openai_agents":  # Pydantic AI parses the arguments itself
        assert "must be a JSON object" in await read('["path": NaN', "read_local_file")
    (desktop.root / "dot.png").write_bytes(base64.b64decode(PNG))
    assert "image/png" in await read({"path": "dot.png"}, "read_local_file")
