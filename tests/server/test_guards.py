import stat
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from qtod.server.config import MAX_BODY_BYTES, REMOTE_RATE
from qtod.server.errors import Refusal, ServerError
from qtod.server.live.private import looks_private
from qtod.server.owner import owner_token
from qtod.server.rate import RateLimit
from qtod.server.workers import Workers

JSON = {"Content-Type": "application/json"}


def test_every_owners_route_needs_the_token(client):
    paths = client.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if "{table}" in path or "report" in path]
    assert len(routes) == 10
    for method, path in routes:
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            assert client.request(method, path.format(table="lamps", id="L-101"), headers=headers).status_code == 401


def test_a_made_token_is_private_and_lasts(monkeypatch):
    monkeypatch.setenv("QTOD_TOKEN", "short")
    with pytest.raises(ServerError, match="at least 16"):
        owner_token()
    monkeypatch.delenv("QTOD_TOKEN")
    token, place = owner_token()
    assert len(token) > 40 and owner_token()[0] == token and stat.S_IMODE(Path(place).stat().st_mode) == 0o600


def test_hosts_and_origins_are_closed_until_listed(serve):
    closed, site = serve(), {"Origin": "https://shop.example"}
    assert closed.get("/health", headers={"Host": "chat.example"}).status_code == 400
    assert closed.get("/health", headers={"Host": "localhost:8000"}).status_code == 200
    refused = closed.post("/v1/conversations", headers=site)
    assert refused.status_code == 403 and "access-control-allow-origin" not in refused.headers
    assert closed.get("/").headers["content-security-policy"].endswith("frame-ancestors 'self'")

    listed = serve(allowed_hosts=["chat.example"], allowed_origins=["https://shop.example"])
    assert listed.get("/health", headers={"Host": "chat.example"}).status_code == 200
    assert listed.post("/v1/conversations", headers=site).headers["access-control-allow-origin"] == site["Origin"]
    assert listed.post("/v1/conversations", headers={"Origin": "https://other.example"}).status_code == 403


def test_large_and_malformed_messages_never_reach_the_model(client, scripted):
    path = f"/v1/conversations/{client.start()}/messages"
    assert client.tell("x" * 2001).status_code == 413
    assert client.post(path, content=b" " * (MAX_BODY_BYTES + 1), headers=JSON).status_code == 413
    assert client.post(path, content=iter([b" " * MAX_BODY_BYTES, b"{}"]), headers=JSON).status_code == 413
    for body in (b"{", b"[]", b'{"text": 3}', b'{"text": " "}', rb'{"text": "\ud800"}'):
        answer = client.post(path, content=body, headers=JSON)
        assert answer.status_code == 422 and answer.json()["error"]["message"]
    assert not scripted.heard


def test_the_rate_is_limited_for_all_but_the_owner(serve, monkeypatch):
    monkeypatch.setattr("qtod.server.guard.RateLimit", partial(RateLimit, clock=lambda: 0))
    client = serve(rate=2)
    answers = [client.post("/v1/conversations") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [201, 201, 429] and answers[2].headers["retry-after"]
    assert client.own("GET", "/v1/report").status_code == client.get("/health").status_code == 200


def test_the_default_rate_spares_this_machine_and_refills():
    now = [0.0]
    limit = RateLimit(None, lambda: now[0])
    for number in range(REMOTE_RATE):
        for client in ("127.0.0.1", "127.0.0.1", f"2001:db8::{number}"):
            limit.take(client)
    with pytest.raises(Refusal):
        limit.take("2001:db8::ffff")
    now[0] += 60 / REMOTE_RATE
    limit.take("2001:db8::ffff")


@pytest.mark.parametrize("queue", [2, 9], ids=["full", "slow"])
def test_overload_is_refused_while_accepted_turns_finish(client, scripted, wait_until, queue):
    conversations = [client.start() for _ in range(3)]
    client.service.workers = workers = Workers(2, queue)
    scripted.open.clear()
    with ThreadPoolExecutor(2) as pool:
        accepted = [pool.submit(client.say, "count", conversation) for conversation in conversations[:2]]
        wait_until(lambda: len(scripted.heard) == 2)
        workers._max_wait = 0  # only now, so that the first two were not turned away
        refused = client.tell("count", conversations[2])
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert client.get("/health").status_code == 200
        scripted.open.set()
        assert [answer.result()["total"] for answer in accepted] == [6, 6]


def test_live_conversations_are_limited(serve):
    client = serve(max_conversations=1)
    first = client.start()
    assert client.post("/v1/conversations").status_code == 503
    assert client.say("count", first)["total"] == 6
    client.delete(f"/v1/conversations/{first}")
    assert client.start() != first


def test_what_looks_private():
    private = [
        "cost",
        "Unit Cost ($)",
        "Cost per item",
        "margin_pct",
        "passwordHash",
        "Internal notes",
        "Notes (staff)",
    ]
    public = [
        "Price",
        "Notes",
        "Shipping cost",
        "Internal storage",
        "Private pool",
        "Costume",
        "Pin count",
        "Staff pick",
    ]
    assert [header for header in private + public if looks_private(header)] == private


def test_private_columns_are_never_indexed_even_when_added_later(client, lamps):
    from qtod import cache

    lamps.write_text(lamps.read_text().replace("Contains", "Password").replace("nuts", "Xylophone"))
    assert client.search("find; named aurora")["records"][0].keys() == {"SKU", "Name", "Colour", "Price"}
    assert client.search("find; zanzibar")["total"] == client.search("find; xylophone")["total"] == 0
    stored = b"".join(file.read_bytes() for file in cache.root().rglob("*") if file.is_file()).lower()
    assert b"aurora" in stored and b"zanzibar" not in stored and b"xylophone" not in stored
    assert client.own("PATCH", "rows/L-101", {"Cost": "$1"}).status_code == 422


def test_the_owner_is_told_how_to_show_a_menus_only_price(serve, tmp_path):
    (menu := tmp_path / "menu.csv").write_text("Name,Cost\nSoup,$4\nPie,$7\n")
    client = serve(menu)
    notice = client.service.tables[0].columns_notice()
    assert 'until you list "Cost"' in notice[2] and str(tmp_path / "menu.qtod.toml") in notice[3]
    (tmp_path / "menu.qtod.toml").write_text(notice[3].rpartition(": ")[2])
    assert client.column("Cost") == {"Soup": "$4", "Pie": "$7"}
