import hashlib
import http.server
import queue
import random
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import httpx2
import pytest

import onceward
from onceward import Onceward, OtherEvent, RefusedError, UnreachableError, WebhookError, types, verify_webhook
from onceward._events import parse_event
from onceward._model import _fields
from onceward._wire import decode, encode
from world import Desktop, Network, Server, eventually, shell

SECRET = "whsec_" + "c2VjcmV0" * 5


def test_lists_are_read_page_by_page(server: Server, desktop: Desktop) -> None:
    network = Network()
    client = Onceward(server.url, server.key, http=httpx2.Client(transport=network))
    turn = client.turn(user=desktop.user, chat_id="paged")
    calls = [{"key": f"k{i}", "tool": "terminal", "args": shell("true"), "approval": True} for i in range(130)]
    client.request("POST", f"/v1/turns/{turn.id}/steps", {"calls": calls})
    network.requests.clear()
    approvals = client.approvals(desktop.user)
    assert (next(approvals).key, len(network.requests)) == ("k0", 1)
    assert [call.key for call in approvals] == [f"k{i}" for i in range(1, 130)]

    assert client.stop_call(f"{turn.id}.k0").settlement.outcome == "not_started"
    assert client.stop_chat("paged", user=desktop.user).turns == [turn.id]
    assert client.stop_user(desktop.user).turns == []
    hour = timedelta(hours=1)
    eventually(lambda: len(list(client.calls(turn=turn.id, state="settled", since=datetime.now() - hour))) == 130)
    assert list(client.calls(turn=turn.id, since=datetime.now(UTC) + hour)) == []


def test_files_grants_and_devices(client: Onceward, desktop: Desktop) -> None:
    content = random.Random(1).randbytes(3 << 20)
    (desktop.root / "data.bin").write_bytes(content)

    def allow(progress: types.Progress) -> None:
        if progress.call and progress.call.assessment:
            client.decide(progress.call.id, "always_allow")

    turn = client.turn(user=desktop.user)
    call = turn.run("import_local_files", {"path": "data.bin"}, approval=True, on_progress=allow)
    [file] = client.files(call.id)
    assert hashlib.sha256(b"".join(client.download(call.id, file.id))).hexdigest() == file.sha256
    assert file.sha256 == hashlib.sha256(content).hexdigest()
    assert not client.content(call.id).is_error
    with pytest.raises(RefusedError, match="not_found"):
        next(client.download(call.id, "absent"))

    [grant] = client.grants(desktop.user)
    client.withdraw_grant(grant.id)
    client.revoke_device(desktop.id)
    assert [*client.grants(desktop.user), *client.devices(desktop.user)] == []


def test_events_go_on_across_a_restart(tmp_path: Path) -> None:
    with closing(Server(tmp_path)) as server, Onceward(server.url, server.key) as client:
        session = client.open_session("ada", ttl=60)
        assert session.token not in repr(session)
        events = client.events("ada", after=0)
        assert isinstance(next(events), types.SessionOpenedEvent)
        server.close()
        with closing(Server(tmp_path, listen=server.address)), closing(events):
            client.open_session("someone else")
            client.end_session(session.id)
            assert isinstance(next(events), types.SessionEndedEvent)


def test_a_webhook_is_verified(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    received: queue.Queue[tuple[bytes, dict[str, str]]] = queue.Queue()

    class Receiver(http.server.BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            received.put((self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)))
            self.send_response(204)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Receiver) as web:
        threading.Thread(target=web.handle_request, daemon=True).start()
        flags = "--webhook-url", f"http://127.0.0.1:{web.server_port}", "--webhook-secret", SECRET
        with closing(Server(tmp_path, *flags)):
            body, headers = received.get(timeout=60)

    event = verify_webhook(body, headers, SECRET + "\r\n")
    assert isinstance(event, types.KeyCreatedEvent)
    for wrong in [
        (body + b" ", headers, SECRET),
        (body, headers, "whsec_" + "b3RoZXJz" * 5),
        (body, headers | {"Webhook-Id": "another"}, SECRET),
        (body, headers | {"Webhook-Signature": "v1,é"}, SECRET),
        (body, {}, SECRET),
    ]:
        with pytest.raises(WebhookError):
            verify_webhook(*wrong)
    with pytest.raises(ValueError, match="secret"):
        verify_webhook(body, headers, "")
    monkeypatch.setattr("time.time", lambda: int(headers["Webhook-Timestamp"]) + 301)
    with pytest.raises(WebhookError, match="five minutes"):
        verify_webhook(body, headers, SECRET)


def test_bad_settings_and_ids_say_what_is_wrong(server: Server, client: Onceward, tmp_path: Path) -> None:
    with pytest.raises(ValueError, match="server's URL"):
        Onceward(server.address, server.key)
    with pytest.raises(ValueError, match="give a key") as bad_key:
        Onceward(server.url, "sec\nret")
    assert "sec" not in str(bad_key.value)
    with pytest.raises(RefusedError, match="unauthenticated"):
        Onceward(server.url + "/", "\ufeffwrong\r\n").call("t.k")
    for id in ("../keys", "..", "t.k?waitMs=x", "t.k/stop"):
        with pytest.raises(RefusedError, match="call"):
            client.call(id)
    with pytest.raises(ValueError, match="empty"):
        client.call("")

    with closing(Server(tmp_path)) as gone:
        pass
    with pytest.raises(UnreachableError, match="did not take GET"):
        Onceward(gone.url, gone.key, retry_for=0.2).wait("t.k")


def test_any_content_crosses_the_wire() -> None:
    chance = random.Random(1)
    for _ in range(200):
        text = " ".join(chr(chance.choice([0, 34, 92, 0x2028, 0xD800, 0xDFFF, 0x1F600])) for _ in range(8))
        value = {text: [text, chance.getrandbits(200), chance.random()]}
        assert decode(encode(value)) == value
    assert decode(b'["\xff",' + b"9" * 5000 + b"]") == ["\ufffd", Decimal("9" * 5000)]


def test_what_a_newer_server_adds() -> None:
    event = parse_event(b'{"type":"call.teleported","position":7,"more":1}')
    assert (type(event), event.position, event.raw["more"]) == (OtherEvent, 7, 1)
    with pytest.raises(ValueError, match="upgrade"):
        _ = types.Call({"settlement": {"outcome": "maybe"}}).settlement
    assert not hasattr(event, "positon")


def test_every_type_has_the_keys_of_its_schema() -> None:
    schemas = decode((Path(__file__).parents[2] / "openapi.json").read_bytes())["components"]["schemas"]
    models = [kind for kind in vars(types).values() if isinstance(kind, type) and onceward.Model in kind.__bases__]
    assert len(models) > 100
    for model in models:
        assert {key for key, _ in _fields(model).values()} == set(schemas[model.__name__]["properties"]), model
