import json
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

GLOW = {"SKU": "L-107", "Name": "Glow", "Colour": "red", "Price": "$5"}


def rewrite(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_next_turn_sees_the_file_and_still_knows_its_rows(client, lamps):
    conversation = client.start()
    client.say("find / red", conversation)
    header, *rows = lamps.read_text().replace("$65", "$66").splitlines(keepends=True)
    lamps.write_text("".join([header, *reversed(rows[1:])]))
    assert "$66" in client.say("find the price / named #2", conversation)["text"]
    assert client.say("find the price / named #1", conversation)["records"] == []
    assert client.say("count")["total"] == 5


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_text(""),
        lambda path: path.unlink(),
        lambda path: path.write_text(path.read_text().partition("$65")[0] + "$6"),
        lambda path: path.write_text(path.read_text() + 'L-107,"Glow\n'),
        lambda path: path.write_text("<html>\n<body>Bad gateway</body>\n</html>\n"),
        lambda path: path.with_suffix(".qtod.toml").write_text("hidden_columns = ["),
    ],
    ids=["empty", "gone", "cut off", "open quote", "error page", "settings"],
)
def test_a_broken_file_leaves_the_last_good_table(client, lamps, spoil):
    good, prices = lamps.read_text(), client.column("Price")
    spoil(lamps)
    assert client.column("Price") == prices
    assert client.get("/health").json() == {"status": "stale"}
    assert client.own("GET", "/v1/report").json()["tables"][0]["problem"]
    lamps.with_suffix(".qtod.toml").unlink(missing_ok=True)
    lamps.write_text(good.replace("$65", "$66"))
    assert client.column("Price")["Comet"] == "$66" and client.get("/health").json() == {"status": "ok"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells that a file is open for writing")
def test_a_file_is_not_read_while_its_writer_pauses_between_lines(client, lamps):
    lines = lamps.read_text().splitlines(keepends=True)
    with lamps.open("w") as file:
        file.writelines([lines[0], lines[-1], "L-107,Glow,red,$5,$1," + "longer than the whole file was " * 9 + ",\n"])
        file.flush()
        assert client.search("count")["total"] == 6
    assert client.search("count")["total"] == 2


def test_a_file_that_is_written_in_parts_is_served_only_when_it_is_whole(client, lamps):
    lines = lamps.read_text().replace("$25", "$26").splitlines(keepends=True)
    lamps.write_text("".join(lines[:3]))
    assert client.column("Price")["Beacon"] == "$25" and client.get("/health").json() == {"status": "stale"}
    assert client.own("PATCH", "rows/L-106", {"Price": "$1"}).status_code == 200
    with lamps.open("a") as file:
        file.writelines(lines[3:])
    prices = client.column("Price")
    assert (prices["Beacon"], prices["Flare"], client.get("/health").json()) == ("$26", "$1", {"status": "ok"})


def test_a_file_whose_last_rows_stay_away_has_lost_them(client, lamps, monkeypatch):
    lamps.write_text(lamps.read_text().partition("L-103")[0])
    assert client.search("count")["total"] == 6
    monkeypatch.setattr("qtod.server.live.stamps._WRITERS_PAUSE_SECONDS", 0)
    assert client.search("count")["total"] == 2 and client.get("/health").json() == {"status": "ok"}


def test_a_passing_fault_under_another_servers_edit_is_forgotten(serve, monkeypatch):
    first, second = serve(), serve()
    first.own("DELETE", "rows/L-101").raise_for_status()
    with monkeypatch.context() as patch:
        patch.setattr("qtod.catalog.Catalog.from_table", None)
        assert second.get("/health").json() == {"status": "stale"}
    second.service.tables[0]._retry_at = 0
    assert second.search("count")["total"] == 5 and second.get("/health").json() == {"status": "ok"}


def test_no_request_fails_or_sees_a_mixture_while_the_table_changes(client, lamps):
    done = threading.Event()

    def watch():
        totals = set()
        while not done.wait(0.01):
            totals.add(client.say("count")["total"])
        return totals

    with ThreadPoolExecutor(2) as pool:
        watchers = [pool.submit(watch) for _ in range(2)]
        try:
            for price in (66, 67):
                rewrite(lamps, f"${price - 1}", f"${price}")
                assert client.own("PATCH", "rows/L-101", {"Price": f"${price}"}).status_code == 200
        finally:
            done.set()
        assert [watcher.result() for watcher in watchers] == [{6}, {6}]
    assert client.search("count; price is 67")["total"] == 2


def test_rows_are_added_changed_and_deleted_without_touching_the_file(client, lamps):
    before = lamps.read_bytes()
    assert client.own("POST", "rows", GLOW).json() == {"id": "L-107", "cells": GLOW | {"Contains": None}}
    assert client.own("PATCH", "rows/L-103", {"Price": "$6"}).json()["cells"]["Price"] == "$6"
    assert client.own("DELETE", "rows/L-101").status_code == 204
    assert client.say("find / red / price under 50")["ids"] == ["L-103", "L-107"]
    assert client.own("GET", "rows/L-101").status_code == 404
    assert client.own("POST", "rows", GLOW | {"SKU": "L-101"}).json()["cells"]["Contains"] is None
    assert client.own("GET", "rows").json()["total"] == 7
    client.own("DELETE", "edits")
    assert client.search("find; red")["ids"] == ["L-101", "L-103"] and lamps.read_bytes() == before


def test_a_bad_edit_changes_nothing(client):
    everything = [{"action": "delete", "id": f"L-10{number}"} for number in range(1, 7)]
    for status, method, path, body in [
        (409, "POST", "rows", GLOW | {"SKU": "L-101"}),
        (422, "POST", "rows", {"Name": "Glow"}),
        (404, "PATCH", "rows/L-999", {"Price": "$1"}),
        (422, "PATCH", "rows/L-101", {"Price": "a bargain"}),
        (422, "PATCH", "rows/L-101", {"SKU": "L-102"}),
        (422, "PATCH", "rows/L-101", {"Name": {"a": 1}}),
        (422, "PATCH", "rows/L-101", {"Name": "x" * 200_000}),
        (404, "POST", "edits", {"edits": [everything[0], everything[0]]}),
        (422, "POST", "edits", {"edits": everything}),
    ]:
        assert client.own(method, path, body).status_code == status, (method, path)
    assert client.own("GET", "edits").json() == {} and client.search("count")["total"] == 6


def test_the_later_change_to_a_cell_wins(client, lamps):
    steps = [
        {"action": "change", "id": "L-102", "cells": {"Price": "$20", "Colour": "pink"}},
        {"action": "delete", "id": "L-104"},
        {"action": "add", "cells": GLOW},
    ]
    assert [row["id"] for row in client.own("POST", "edits", {"edits": steps}).json()] == ["L-102", "L-104", "L-107"]
    lamps.write_text(lamps.read_text().replace("$25", "$26").replace("$30", "$31") + "L-107,Glow,red,$8,,,\n")
    prices = client.column("Price")
    assert (prices["Beacon"], prices["Glow"], "Dawn" in prices, client.search("count")["total"]) == (
        "$26",
        "$8",
        False,
        6,
    )
    rewrite(lamps, "$26", "$25")
    assert client.column("Price")["Beacon"] == "$25" and client.column("Colour")["Beacon"] == "pink"


def test_an_edit_outlives_a_file_that_lacks_its_row_for_a_while(client, lamps):
    whole = lamps.read_text()
    client.own("PATCH", "rows/L-106", {"Price": "$1"})
    lamps.with_name("new").write_text(whole.partition("L-106")[0])
    lamps.with_name("new").replace(lamps)  # a file that is renamed into place is whole, so it is served at once
    assert "Flare" not in client.column("Price")
    lamps.write_text(whole)
    assert client.column("Price")["Flare"] == "$1"


def test_rows_with_no_key_keep_their_ids_and_are_not_doubled(serve, lamps):
    lamps.write_text("Name,Size,Price\nOrb,small,$5\nOrb,large,$9\nRod,small,$7\n")
    client = serve()
    large = client.search("find; large")["ids"][0]
    client.own("PATCH", f"rows/{large}", {"Price": "$8"})
    assert client.search("find; price is 8")["ids"] == [large]
    assert client.own("POST", "rows", {"Name": "Orb", "Size": "huge"}).status_code == 201
    lamps.write_text(lamps.read_text() + "Orb,huge,$20\n")
    assert [record["Price"] for record in client.search("find; huge")["records"]] == ["$20"]


def test_an_edit_leaves_the_types_of_json_as_they_were(serve, tmp_path):
    rows = [{"Name": name, "Price": 2.5, "Tags": ["desk", name], "Dimmable": True} for name in ("Orb", "Rod", "Arc")]
    (path := tmp_path / "lamps.json").write_text(json.dumps(rows))
    client = serve(path)
    change = {"Price": 3, "Tags": ["floor"], "Dimmable": False}
    assert client.own("PATCH", "rows/Rod", {"Price": "3"}).status_code == 422
    client.own("PATCH", "rows/Rod", change).raise_for_status()
    client.own("POST", "rows", {"Name": "Cone"}).raise_for_status()
    cone = dict.fromkeys(rows[0]) | {"Name": "Cone"}
    assert client.search("find; top 10")["records"] == [rows[0], rows[1] | change, rows[2], cone]
    assert client.search("find; floor")["ids"] == ["Rod"]


def test_an_edit_leaves_the_decimal_mark_as_it_was(serve, lamps):
    lamps.write_text("Name;Price;Weight\nOrb;1.299;2,5\nRod;2.450;3\nArc;890;4\n")
    client = serve()
    client.own("DELETE", "rows/Orb").raise_for_status()
    assert client.search("find; price over 1000")["ids"] == ["Rod"]


def test_an_edit_can_hide_a_row_by_the_settings(serve, lamps):
    lamps.with_suffix(".qtod.toml").write_text('hidden_rows = { colour = ["green"] }')
    client = serve()
    assert client.own("PATCH", "rows/L-101", {"Colour": "Green"}).json() == {"id": "L-101", "cells": None}
    assert list(client.column("Price")) == ["Beacon", "Comet", "Ember"]


def test_a_commit_to_an_open_database_is_seen(serve, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "shop.db")) as database:
        database.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE lamps (Name, Price, Margin);"
            "INSERT INTO lamps VALUES ('Orb', 5, 1), ('Rod', 7, 2);"
        )
        client = serve(path)
        client.own("PATCH", "rows/Orb", {"Price": 4}).raise_for_status()
        database.executescript("UPDATE lamps SET Price = 8 WHERE Name = 'Rod';")
        assert client.search("find")["records"] == [{"Name": "Orb", "Price": 4}, {"Name": "Rod", "Price": 8}]
