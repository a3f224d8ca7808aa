import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import anyio
import httpx2
import pytest

from onceward import AsyncOnceward, Onceward, RefusedError, UnreachableError
from onceward.types import (
    FailedSettlement,
    NotStartedSettlement,
    OutcomeUnknownSettlement,
    Progress,
    SucceededSettlement,
    TerminalResult,
)
from world import HELD, Desktop, Forward, Network, Server, eventually, lose_reply, shell

EFFECT = shell("echo ran >>effects")


def test_each_outcome_has_its_class(client: Onceward, desktop: Desktop) -> None:
    turn = client.turn(user=desktop.user, chat_id="c1", chat_title="A chat", workspace_id="w", device_id=desktop.id)
    ran = turn.run("terminal", shell("echo é"), slot="s", parallel=True, when_offline="wait", lease=90).settlement
    assert isinstance(ran, SucceededSettlement)
    assert TerminalResult(ran.data).stdout == "é\n"
    assert ran.at.tzinfo
    late = turn.run("terminal", shell("sleep 60"), timeout=2).settlement
    assert isinstance(late, FailedSettlement)
    assert late.reason == "timed_out"
    assert turn.run("absent", {}).settlement.outcome == "not_started"
    turn.end()
    with pytest.raises(RefusedError) as refused:
        turn.run("terminal", EFFECT)
    assert (refused.value.status, refused.value.code) == (409, "turn_closed")


def test_a_user_with_no_desktop(client: Onceward) -> None:
    turn = client.turn(user="nobody")
    assert (turn.desktop, turn.tools) == (None, [])
    with pytest.raises(RefusedError) as refused:
        turn.run("terminal", EFFECT)
    assert refused.value.detail == turn.unavailable
    turn.end()


def test_lost_replies_run_nothing_twice(server: Server, desktop: Desktop) -> None:
    network = Network()
    client = Onceward(server.url, server.key, http=httpx2.Client(transport=network))
    turn = client.turn(user=desktop.user)
    network.faults = [lose_reply, lambda _: httpx2.Response(502, text="Bad Gateway"), lose_reply]
    call = turn.run("terminal", EFFECT)
    assert (call.settlement.outcome, call.repeat, desktop.effects()) == ("succeeded", True, 1)
    assert turn.run("terminal", EFFECT, key=call.key, on_progress=lambda _: None).settlement == call.settlement
    assert desktop.effects() == 1

    network.faults = [lose_reply]
    with pytest.raises(UnreachableError):  # a repeat would make a second code
        client.pair("ada")


def test_a_key_in_use_is_not_ours_to_stop(client: Onceward, desktop: Desktop) -> None:
    turn = client.turn(user=desktop.user)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(turn.run, "terminal", shell(HELD), key="k")
        eventually(desktop.effects)
        with pytest.raises(RefusedError, match="mismatch"):
            turn.run("terminal", EFFECT, key="k")
        desktop.release()
        assert first.result().settlement.outcome == "succeeded"


def test_an_interrupt_stops_the_call(server: Server, desktop: Desktop) -> None:
    network = Network()
    client = Onceward(server.url, server.key, http=httpx2.Client(transport=network))
    turn = client.turn(user=desktop.user)

    def interrupt(_: Progress) -> None:
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        turn.run("terminal", EFFECT, key="waiting", approval=True, on_progress=interrupt)

    def overtaken_submit(submit: Forward) -> httpx2.Response:
        def stop_arrives_first(stop: Forward) -> httpx2.Response:
            too_early = stop()
            submit().close()
            return too_early

        network.faults.append(stop_arrives_first)
        raise KeyboardInterrupt

    network.faults = [overtaken_submit]
    with pytest.raises(KeyboardInterrupt):
        turn.run("terminal", EFFECT, key="sending", approval=True)
    for key in ("waiting", "sending"):
        assert not client.decide(f"{turn.id}.{key}", "allow").applied


@pytest.mark.anyio
async def test_a_deadline_is_the_budget_and_stops_the_call(server: Server, desktop: Desktop) -> None:
    sent: list[httpx2.Request] = []

    async def note(request: httpx2.Request) -> None:
        sent.append(request)

    async with httpx2.AsyncClient(event_hooks={"request": [note]}) as http:
        client = AsyncOnceward(server.url, server.key, http=http)
        turn = await client.turn(user=desktop.user)
        with anyio.move_on_after(1.5):
            await turn.run("terminal", EFFECT, key="anyio", approval=True, timeout=60)
        assert 0 < json.loads(sent[1].content)["timeoutMs"] <= 1500
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(turn.run("terminal", EFFECT, key="asyncio", approval=True), 0.5)
        for key in ("anyio", "asyncio"):
            settlement = (await client.call(f"{turn.id}.{key}")).settlement
            assert isinstance(settlement, NotStartedSettlement)
            assert settlement.reason == "stopped"


@pytest.mark.parametrize("data", ["kept", "lost"])
def test_the_server_is_replaced_mid_call(data: str, tmp_path: Path) -> None:
    network = Network()
    with (
        ThreadPoolExecutor() as pool,
        closing(Server(tmp_path / "kept")) as server,
        closing(Desktop(server, "ada", tmp_path, "--allow", "terminal")) as desktop,
    ):
        turn = Onceward(server.url, server.key, http=httpx2.Client(transport=network)).turn(user="ada")
        run = pool.submit(turn.run, "terminal", shell(HELD), key="k")
        tool_call = pool.submit(turn.call_tool, "an id of the model's", "terminal", shell(HELD), parallel=True)
        eventually(lambda: desktop.effects() == 2 and any(r.url.path.endswith(".k") for r in network.requests))
        server.close()
        with closing(Server(tmp_path / data, listen=server.address)):
            desktop.release()
            settlement, content = run.result(60).settlement, tool_call.result(60)
        assert isinstance(settlement, SucceededSettlement if data == "kept" else OutcomeUnknownSettlement)
        assert ("not known whether" in str(content.content[0].text)) == (data == "lost")
        assert desktop.effects() == 2


def test_a_refusal_after_a_lost_reply_is_no_proof(server: Server, client: Onceward, desktop: Desktop) -> None:
    network, key = Network(), client.request("POST", "/v1/keys", {"role": "backend"})
    turn = Onceward(server.url, key["key"], http=httpx2.Client(transport=network)).turn(user=desktop.user)

    def revoke_then_forward(forward: Forward) -> httpx2.Response:
        client.request("DELETE", f"/v1/keys/{key['id']}")
        return forward()

    network.faults = [lose_reply, revoke_then_forward]
    assert turn.run("terminal", EFFECT).settlement.outcome == "outcome_unknown"
    with pytest.raises(RefusedError, match="unauthenticated"):
        turn.run("terminal", EFFECT)


@pytest.mark.parametrize("status", [None, 404, 500, 200])
def test_a_submit_with_no_true_answer_is_stopped(status: int | None, server: Server, desktop: Desktop) -> None:
    def garble(forward: Forward) -> httpx2.Response:
        if status is None:
            return lose_reply(forward)
        forward().close()
        return httpx2.Response(status, text="a proxy's page")

    network = Network()
    client = Onceward(server.url, server.key, retry_for=30 if status else 0, http=httpx2.Client(transport=network))
    turn, faults = client.turn(user=desktop.user), [lose_reply, garble] if status == 404 else [garble]
    network.faults = [*faults]
    assert turn.run("terminal", EFFECT, approval=True).settlement.raw["reason"] == "stopped"
    network.faults = [*faults]
    assert "Nothing ran" in str(turn.call_tool("id", "terminal", EFFECT, approval=True).content[0].text)


def test_a_call_that_cannot_be_stopped_is_unknown(server: Server, desktop: Desktop) -> None:
    def refuse_to_connect(_: Forward) -> httpx2.Response:
        raise httpx2.ConnectError("refused")

    network = Network()
    turn = Onceward(server.url, server.key, retry_for=0, http=httpx2.Client(transport=network)).turn(user=desktop.user)
    network.faults = [lose_reply, lambda _: httpx2.Response(500)]
    settlement = turn.run("terminal", EFFECT).settlement
    assert isinstance(settlement, OutcomeUnknownSettlement)
    assert settlement.reason == "lost"
    network.faults = [refuse_to_connect]
    with pytest.raises(UnreachableError):
        turn.run("terminal", EFFECT)


def test_a_turn_is_resumed_after_its_desktop_was_revoked(client: Onceward, desktop: Desktop) -> None:
    turn = client.turn(user=desktop.user)
    turn.run("terminal", EFFECT, key="k")
    client.revoke_device(desktop.id)
    resumed = client.turn(turn.id, user=desktop.user)
    assert resumed.run("terminal", EFFECT, key="k").settlement.outcome == "succeeded"
    assert not resumed.call_tool("k", "terminal", EFFECT).is_error
    with pytest.raises(RefusedError, match="desktop"):
        resumed.run("terminal", EFFECT)
    assert desktop.effects() == 1


@pytest.mark.anyio
async def test_a_steps_calls_run_in_the_models_order(server: Server, desktop: Desktop) -> None:
    async def delay_the_first(request: httpx2.Request) -> None:
        await asyncio.sleep(0.3 if b"echo 0" in request.content else 0)

    async with httpx2.AsyncClient(event_hooks={"request": [delay_the_first]}) as http:
        turn = await AsyncOnceward(server.url, server.key, http=http).turn(user=desktop.user)
        await asyncio.gather(*(turn.call_tool(str(n), "terminal", shell(f"echo {n} >>order")) for n in range(4)))
    assert (desktop.root / "order").read_text().split() == ["0", "1", "2", "3"]
