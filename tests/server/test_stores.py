import pytest

from qtod.server.errors import ServerError
from qtod.server.stores import open_store


@pytest.fixture(params=["sqlite", "redis"])
def url(request):
    return request.getfixturevalue("redis_server").url if request.param == "redis" else None


def test_the_contract(url, wait_until):
    store, twin, brief = (open_store(name, seconds, url) for name, seconds in (("a", 600), ("a", 600), ("b", 1)))
    assert brief.swap("x", None, "brief") and store.get("x") is None
    assert store.swap("x", None, "1") and not twin.swap("x", None, "2")
    assert twin.swap("x", "1", "2") and not store.swap("x", "1", "3") and store.get("x") == "2"
    assert store.swap("y", None, "1") and store.swap("z", None, "1") and store.count() == 3
    store.trim(2)
    assert [store.get(key) for key in "xyz"] == [None, "1", "1"]
    store.delete("y")
    assert store.count() == 1 and not store.swap("y", "1", "2")
    wait_until(lambda: brief.get("x") is None and brief.count() == 0)


def test_a_conversation_and_an_edit_move_between_two_servers(serve, url):
    first, second = serve(redis=url), serve(redis=url)
    conversation = first.start()
    second.say("find / red", conversation)
    second.own("PATCH", "rows/L-103", {"Price": "$7"})
    assert "$7" in first.say("find the price / named #2", conversation)["text"]
    first.own("DELETE", "rows/L-101")
    assert list(second.own("GET", "edits").json()) == ["L-103", "L-101"] and second.search("count")["total"] == 5


def test_redis_alone_carries_conversations_and_its_loss_is_a_503(serve, redis_server, monkeypatch, tmp_path):
    first = serve(redis=redis_server.url)
    monkeypatch.setenv("QTOD_DATA", str(tmp_path / "another machine"))
    second = serve(redis=redis_server.url)
    conversation = first.start()
    first.say("find / blue", conversation)
    assert "$90" in second.say("find the price / named #2", conversation)["text"]
    redis_server.kill()
    redis_server.wait()
    assert first.tell("count", conversation).status_code == first.get("/health").status_code == 503


def test_a_connection_that_redis_has_closed_costs_no_request(redis_server):
    store, other = open_store("a", 600, redis_server.url), open_store("b", 600, redis_server.url)
    assert other._run("CLIENT", "KILL", "TYPE", "normal") == 1
    assert store.swap("x", None, "1")


@pytest.mark.parametrize("wrong", ["nonsense", "redis://me:hunter2/x@host", "unix://{folder}/absent?colour=red"])
def test_a_wrong_redis_url_is_one_line_with_no_password(wrong, tmp_path):
    with pytest.raises(ServerError, match="the Redis URL is wrong") as raised:
        open_store("a", 1, wrong.format(folder=tmp_path))
    assert "hunter2" not in str(raised.value)
