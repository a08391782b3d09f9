from concurrent.futures import ThreadPoolExecutor

from prometheus_client.parser import text_string_to_metric_families


def test_a_conversation_remembers_its_own_rows_until_it_ends(client):
    red, blue = client.start(), client.start()
    found = client.say("find / red", red)
    assert (found["query"], found["total"], found["ids"]) == ("find; red", 2, ["L-101", "L-103"])
    assert found["records"][1] == {"SKU": "L-103", "Name": "Comet", "Colour": "red", "Price": "$65", "Contains": None}
    client.say("find / blue", blue)
    assert "$65" in client.say("find the price / named #2", red)["text"]
    assert "$90" in client.say("find the price / named #2", blue)["text"]
    assert client.get(f"/v1/conversations/{red}").json()["search"] == ["red"]
    assert client.delete(f"/v1/conversations/{red}").status_code == 204
    assert client.tell("find", red).status_code == client.tell("find", "chosen-by-the-client").status_code == 404


def test_32_clients_at_once_are_never_crossed(client):
    names = ["Aurora", "Beacon", "Comet", "Dawn", "Ember", "Flare"]

    def talk(number):
        conversation = client.start()
        client.say(f"find the colour / named {names[number % 6]}", conversation)
        return client.say("find the price / named #same", conversation)["records"][0]["Name"]

    with ThreadPoolExecutor(32) as pool:
        assert list(pool.map(talk, range(32))) == [names[number % 6] for number in range(32)]


def test_two_messages_at_once_both_leave_their_mark(client, scripted, wait_until):
    conversation = client.start()
    scripted.open.clear()
    with ThreadPoolExecutor(2) as pool:
        sent = [pool.submit(client.say, f"I'm allergic to {food}", conversation) for food in ("nuts", "eggs")]
        wait_until(lambda: len(scripted.heard) == 2)
        scripted.open.set()
        assert all(answer.result()["text"] for answer in sent)
    assert sorted(client.get(f"/v1/conversations/{conversation}").json()["lasting"]) == ["not eggs", "not nuts"]


def test_search_needs_no_model(client, scripted):
    assert client.search("find; price under 50; lowest price")["records"][0]["Name"] == "Beacon"
    assert client.search("find; red; price under 5")["records"] == []
    for query in ("gibberish", "chat bye", "average of wattage"):
        assert client.get("/v1/search", params={"query": query}).status_code == 422
    assert not scripted.heard


def test_several_tables(serve, lamps):
    (rugs := lamps.with_name("rugs.csv")).write_text("Name,Width\nKilim,120\nShag,200\n")
    client = serve(lamps, rugs)
    assert [(table["name"], table["rows"]) for table in client.get("/v1/tables").json()] == [("lamps", 6), ("rugs", 2)]
    assert client.say("find the width / named kilim")["table"] == "rugs"
    assert client.get("/v1/search?query=count").status_code == 422
    assert client.get("/v1/search?query=count&table=rugs").json()["total"] == 2


def test_metrics_and_openapi(client):
    for message in ("find / red", "find / purple", "hello"):
        client.say(message)
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = {(sample.name, *sample.labels.values()): sample.value for f in families for sample in f.samples}
    assert [samples["qtod_turns_total", outcome] for outcome in ("answered", "no match", "chat")] == [1, 1, 1]
    assert samples["qtod_turn_seconds_count", "total"] == samples["qtod_requests_total", "201"] == 3
    assert samples["qtod_table_rows", "lamps"] == 6
    assert client.get("/docs").status_code == 404
    spec = client.get("/openapi.json").json()
    assert {"text", "query", "records", "total"} <= spec["components"]["schemas"]["Answer"]["properties"].keys()
    assert spec["paths"]["/v1/report"]["get"]["security"] == [{"HTTPBearer": []}]


def test_the_report_keeps_no_message_unless_asked(serve, tmp_path):
    client = serve()
    for message in ("FIND / purple", "FIND / purple", "find the wattage / named dawn", "find / red"):
        client.say(message)
    report = client.own("GET", "/v1/report").json()
    assert [(gap["wanted"], gap["times"], gap["message"]) for gap in report["found_nothing"]] == [
        ("find; purple", 2, None)
    ]
    assert [gap["wanted"] for gap in report["missing_columns"]] == ["wattage"]
    assert not any(b"FIND / purple" in file.read_bytes() for file in (tmp_path / "data").iterdir())

    keeping = serve(store_messages=True)
    keeping.say("FIND / purple")
    assert keeping.own("GET", "/v1/report").json()["found_nothing"][0]["message"] == "FIND / purple"
    keeping.own("DELETE", "/v1/report")
    assert keeping.own("GET", "/v1/report").json()["found_nothing"] == []
