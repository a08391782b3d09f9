"""An engine behind an OpenAI-compatible chat completions endpoint."""

import math
import os
import re
import time
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

import httpx2

from qtod.errors import ModelError
from qtod.generation import instructions
from qtod.generation.engine import MAX_OUTPUT_TOKENS, Candidate

_ROUTE = "/chat/completions"
_TIMEOUT = httpx2.Timeout(120, connect=10)
_THINKING_TOKENS = 2048  # a reasoning model's hidden tokens count against the limit
_PASSING_FAULTS = (429, 500, 502, 503, 504)
_PAUSES = (0.5, 2.0)  # seconds, unless the server asks for another wait
_LONGEST_PAUSE = 20
_DECLINES = (400, 403, 422)  # OpenAI declines log-probabilities with a 403
_WRAPPING = re.compile(r"^.*</think>|```[a-z]*\n|`", re.DOTALL)
_EXAMPLE = "as in http://localhost:11434/v1#llama3.2"


class EndpointEngine:
    def __init__(self, address: str) -> None:
        """`address` is the API's base URL, `#`, and the model's name. The key is read from QTOD_API_KEY."""
        base, _, name = address.partition("#")
        try:
            url = httpx2.URL(base)
        except httpx2.InvalidURL:
            url = httpx2.URL()
        if not url.host or not name:
            raise ModelError(f"An endpoint is a URL with the model's name after #, {_EXAMPLE}")
        self._model = unquote(name)
        self._url = url.copy_with(path=url.path.rstrip("/").removesuffix(_ROUTE) + _ROUTE)
        self._shown = f"{url.scheme}://{url.netloc.decode()}{url.path}"  # with no login or query
        self._key = os.environ.get("QTOD_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError("QTOD_API_KEY has characters that no key has")
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._client = httpx2.Client(headers=headers, timeout=_TIMEOUT)
        self._unsupported: set[str] = set()

    @property
    def prompts(self) -> Mapping[str, str]:
        return {"query": instructions.QUERY, "reply": instructions.REPLY}

    @property
    def identity(self) -> str:
        return f"{self._shown}#{self._model}"

    def generate(
        self,
        prompts: Sequence[str],
        *,
        beam: int = 1,
        candidates: int = 1,
        max_tokens: int = MAX_OUTPUT_TOKENS,
    ) -> list[list[Candidate]]:
        """The API has no beam, so candidates are samples, and may be fewer. Without log-probabilities theirs is NaN."""
        options = {"n": candidates, "temperature": 0 if candidates == 1 else 0.7, "logprobs": True}
        return [self._chat(*self._parted(prompt), max_tokens, options) for prompt in prompts]

    def complete(self, prompt: str, draft: str | None = None, max_tokens: int = MAX_OUTPUT_TOKENS) -> str:
        system, user = self._parted(prompt)
        if draft and system == instructions.REPLY:  # only training could teach the wording from the outline alone
            user = f"Outline: {user}\nDraft: {draft}"
        return self._chat(system, user, max_tokens, {"temperature": 0})[0].text

    def score(self, prompt: str, targets: Sequence[str]) -> list[float]:
        """The API cannot score a given text, so the model picks one target, which gets all the probability."""
        choice = self._chat(instructions.CHOICE + "\n".join(targets), prompt, MAX_OUTPUT_TOKENS, {"temperature": 0})
        chosen = choice[0].text.lower().strip('". ')
        return [0.0 if target.lower() == chosen else -math.inf for target in targets]

    def _parted(self, prompt: str) -> tuple[str, str]:
        """The task's instructions, and the rest."""
        system = next((prefix for prefix in self.prompts.values() if prompt.startswith(prefix)), "")
        return system, prompt.removeprefix(system)

    def _chat(self, system: str, user: str, max_tokens: int, options: Mapping[str, Any]) -> list[Candidate]:
        messages = [{"role": "system", "content": system}] * bool(system) + [{"role": "user", "content": user}]
        while True:
            # Ollama silently ignores the newer name, and OpenAI's reasoning models decline the older one.
            limit = "max_completion_tokens" if "max_tokens" in self._unsupported else "max_tokens"
            wanted = {**options, limit: max_tokens + _THINKING_TOKENS}
            sent = {name: value for name, value in wanted.items() if name not in self._unsupported}
            response = self._post({"model": self._model, "messages": messages, **sent})
            if response.is_success:
                return self._candidates(response)
            reason, parameter = _fault(response)
            # Many servers name the parameter only in the message.
            blamed = next((word for word in (parameter, *re.findall(r"\w+", reason)) if word in sent), None)
            if response.status_code not in _DECLINES or not blamed:
                raise self._refusal(response.status_code, reason)
            self._unsupported.add(blamed)

    def _post(self, body: Mapping[str, Any]) -> httpx2.Response:
        pauses = iter(_PAUSES)
        while True:
            try:
                response = self._client.post(self._url, json=body)
            except httpx2.HTTPError as error:
                raise ModelError(f"Cannot reach the model at {self._shown}: {self._safe(str(error))}") from None
            if response.status_code not in _PASSING_FAULTS or (pause := next(pauses, None)) is None:
                return response
            asked = response.headers.get("retry-after", "")
            time.sleep(min(int(asked), _LONGEST_PAUSE) if asked.isdecimal() else pause)

    def _candidates(self, response: httpx2.Response) -> list[Candidate]:
        try:
            found = [_candidate(choice) for choice in response.json()["choices"]]
        except (ValueError, LookupError, TypeError, AttributeError):
            found = []
        if not found:
            raise ModelError(f"The server at {self._shown} did not answer with a chat completion")
        return found

    def _refusal(self, status: int, reason: str) -> ModelError:
        if status in (401, 403):  # its own words may quote part of the key
            advice = "check QTOD_API_KEY" if self._key else "set QTOD_API_KEY"
            return ModelError(f"The server at {self._shown} refused access ({status}); {advice}")
        return ModelError(f"The server at {self._shown} answered {status} for {self._model}: {self._safe(reason)}")

    def _safe(self, text: str) -> str:
        return " ".join((text.replace(self._key, "***") if self._key else text).split())[:300]


def _candidate(choice: Any) -> Candidate:
    # Text that was cut short could be a valid query that lacks its last condition.
    cut_short = choice.get("finish_reason") in ("length", "content_filter")
    text = "" if cut_short else choice["message"].get("content") or ""
    tokens = (choice.get("logprobs") or {}).get("content")
    log_probability = sum(token["logprob"] for token in tokens) if tokens else math.nan
    return Candidate(_WRAPPING.sub("", text).strip(), log_probability)


def _fault(response: httpx2.Response) -> tuple[str, str]:
    """An error's message, and the parameter that it blames."""
    try:
        body = response.json()
        error = body.get("error", body)  # some servers do not wrap it
        return (error, "") if isinstance(error, str) else (str(error["message"]), str(error.get("param")))
    except (ValueError, LookupError, TypeError, AttributeError):
        return response.reason_phrase, ""
