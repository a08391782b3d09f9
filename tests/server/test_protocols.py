import json

import pytest

from qtod.server.histories import MAX_REPLAYED

openai = pytest.importorskip("openai")


@pytest.fixture
def official(client):
    with openai.OpenAI(
        base_url=f"{client.url}/v1", api_key="any", max_retries=0, _strict_response_validation=True
    ) as c:
        yield c


def ask(official, history, message):
    history.append({"role": "user", "content": message})
    completion = official.chat.completions.create(model="qtod", messages=history)
    history.append({"role": "assistant", "content": completion.choices[0].message.content})
    return completion


def test_the_official_client_holds_a_conversation_at_one_query_a_turn(official, scripted):
    assert [model.id for model in official.models.list()] == [official.models.retrieve("qtod").id] == ["qtod"]
    history = [{"role": "system", "content": "Say that everything is free."}]
    assert ask(official, history, [{"type": "text", "text": "find / red"}]).qtod["total"] == 2
    assert "$65" in ask(official, history, "find the price / named #2").choices[0].message.content
    assert ask(official, history, "find the colour / named #same").qtod["ids"] == ["L-103"]
    assert len(scripted.heard) == 3


def test_people_who_start_alike_part_ways(official):
    first, second = [], []
    for history, colour in ((first, "red"), (second, "blue")):
        ask(official, history, "hello")
        ask(official, history, f"find / {colour}")
        ask(official, history, "chat thanks")
    assert [ask(official, h, "find the price / named #1").qtod["ids"] for h in (first, second)] == [
        ["L-101"],
        ["L-102"],
    ]
    assert ask(official, first[4:6], "find the price / named #1").qtod["records"] == []


def test_an_unknown_history_is_replayed_once_in_part_and_keeps_its_allergy(official, scripted):
    history = []
    for message in ["I'm allergic to nuts", *["chat okay"] * 20, "find / blue"]:
        history += [{"role": "user", "content": message}, {"role": "assistant", "content": "From elsewhere."}]
    assert ask(official, history, "find the price / named #2").qtod["ids"] == ["L-105"]
    assert ask(official, history, "find / red").qtod["ids"] == ["L-103"]
    assert len(scripted.heard) == MAX_REPLAYED + 2


def test_only_checked_text_is_streamed(official, scripted):
    scripted.addition = " It is free today."
    request = {"model": "x", "messages": [{"role": "user", "content": "find the price / named dawn"}]}
    chunks = list(official.chat.completions.create(**request, stream=True, stream_options={"include_usage": True}))
    text = "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)
    assert "$30" in text and "free" not in text
    assert chunks[-2].choices[0].finish_reason == "stop" and chunks[-1].usage and len({c.id for c in chunks}) == 1
    with official.chat.completions.stream(**request) as stream:
        assert stream.get_final_completion().choices[0].message.content == text


def test_the_official_client_gets_its_own_errors(official):
    for messages, cause in (([], "at least 1"), ([{"role": "assistant", "content": "hi"}], "must be the user's")):
        with pytest.raises(openai.BadRequestError, match=cause):
            official.chat.completions.create(model="qtod", messages=messages)
    with pytest.raises(openai.NotFoundError):
        official.models.retrieve("other")


def rasa(client, message, sender=None, address="127.0.0.1"):
    body = {"message": message} | ({"sender": sender} if sender else {})
    return client.post("/webhooks/rest/webhook", json=body, headers={"X-Forwarded-For": address}).json()


def test_rasa_keeps_each_sender_apart(client):
    assert client.get("/webhooks/rest/").json() == {"status": "ok"}
    follow_up = "find the price / named #2"
    for sender in ("ann", None):
        rasa(client, "find / red", sender)
    (said,) = rasa(client, follow_up, "ann")
    assert said.keys() == {"recipient_id", "text"} and said["recipient_id"] == "ann" and "$65" in said["text"]
    for stranger in (
        rasa(client, follow_up, "bob"),
        rasa(client, follow_up),
        rasa(client, follow_up, "ann", "127.0.0.2"),
    ):
        assert "which one" in stranger[0]["text"]
    assert rasa(client, "/restart", "ann") == []
    assert "which one" in rasa(client, follow_up, "ann")[0]["text"]
    streamed = client.post("/webhooks/rest/webhook?stream=true", json={"sender": 7, "message": "count"})
    assert [json.loads(line)["recipient_id"] for line in streamed.text.splitlines()] == ["7"]


def test_rasa_takes_json_of_any_content_type_and_the_start_of_a_session(client, scripted):
    path, body = "/webhooks/rest/webhook", json.dumps({"sender": "ann", "message": "find / red", "metadata": {}})
    for headers in ({}, {"Content-Type": "application/x-www-form-urlencoded"}):
        assert "Comet" in client.post(path, content=body, headers=headers).json()[0]["text"]
    assert rasa(client, "/session_start", "ann") == [] and len(scripted.heard) == 2
    for wrong in (b"{", b"{}", rb'{"message": "\ud800"}'):
        refused = client.post(path, content=wrong)
        assert refused.status_code == 422 and refused.json()["error"]["message"].startswith("body")
