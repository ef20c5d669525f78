"""Any OpenAI-compatible server as the model. The text and the key go to the address in the settings, and no other."""

import json
import math
import os
import re
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib import request as web
from urllib.parse import SplitResult, urlsplit

from vaultdream.model import Settings
from vaultdream.reflect.runners import messages as runner_messages
from vaultdream.reflect.runners import truncation
from vaultdream.reflect.runners.messages import Failed, Reply, Request, quoted, too_slow, unset

PATH = "/chat/completions"
LOCAL = re.compile(r"localhost|::1|127(\.\d+){3}|0\.0\.0\.0")
BUSY = {408, 429, 500, 502, 503, 504, 529}
WAITS = (2.0, 8.0, 20.0)  # Seconds before each further try, where the server names none.
LONGEST_WAIT = 60
ROOM_FOR_AN_ANSWER = 8_192
MOST_BYTES = 8_000_000
MORE_CONTEXT = "OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama.cpp"
ADVICE = {
    401: "Check the key, and runner_key_variable",
    403: "Check the key, and runner_key_variable",
    404: "Check runner_model, and runner_url, which mostly ends in /v1",
}


class Response(NamedTuple):
    status: int
    headers: Any
    body: str

    @property
    def is_out_of_quota(self) -> bool:
        return self.status == 402 or (self.status >= 400 and bool(runner_messages.NO_QUOTA.search(self.body)))

    @property
    def is_out_of_room(self) -> bool:
        return self.status == 413 or (self.status >= 400 and bool(runner_messages.NO_ROOM.search(self.body)))

    @property
    def may_reject_the_format(self) -> bool:
        about_format = re.search(r"schema|response_format|grammar", self.body)
        is_rejection = self.status in (400, 422, 501) or (self.status == 500 and bool(about_format))
        return is_rejection and not (self.is_out_of_quota or self.is_out_of_room)

    @property
    def is_busy(self) -> bool:
        """Whether the same request may succeed after a short wait."""
        return self.status in BUSY and not (self.is_out_of_quota or self.is_out_of_room or self.may_reject_the_format)


class OpenAI:
    def __init__(self, settings: Settings) -> None:
        address = _address(settings.runner_url)
        self._url = address._replace(path=address.path.rstrip("/").removesuffix(PATH) + PATH).geturl()
        self._model, self._key = settings.runner_model, _key(settings.runner_key_variable)
        self.name = f"{self._model or 'the model'} at {address.netloc}"
        self._plainer = 0  # How many ways of asking for JSON this server is known to turn down.
        # No handler for redirects, and no proxy for a server on this machine.
        self._opener = web.OpenerDirector()
        proxies = web.ProxyHandler({} if LOCAL.fullmatch(address.hostname or "") else None)
        for handler in (proxies, web.HTTPHandler(), web.HTTPSHandler()):
            self._opener.add_handler(handler)

    def ask(self, request: Request, seconds: float) -> Reply:
        deadline = time.monotonic() + seconds
        messages = [{"role": "system", "content": request.system}, {"role": "user", "content": request.message}]
        body = {"messages": messages} | ({"model": self._model} if self._model else {})
        schema = {"name": "answer", "strict": True, "schema": request.schema}
        formats = [{"type": "json_schema", "json_schema": schema}, {"type": "json_object"}, None]
        try:
            for plainer, form in list(enumerate(formats))[self._plainer :]:
                response = self._patiently(body | ({"response_format": form} if form else {}), deadline)
                if not response.may_reject_the_format:
                    self._plainer = plainer
                    break
        except TimeoutError:
            raise too_slow(f"The server of {self.name}", seconds) from None
        if response.status != 200:
            raise self._refusal(response, request)
        return self._reply(response, request)

    def _patiently(self, body: dict[str, Any], deadline: float) -> Response:
        response = self._post(body, deadline)
        for usual in WAITS:
            if not response.is_busy:
                break
            wait = _retry_after(response.headers.get("Retry-After"), usual)
            if wait > min(LONGEST_WAIT, deadline - time.monotonic()):
                raise self._failed(response, f"Try again in {wait:.0f} s or more")
            time.sleep(wait)
            response = self._post(body, deadline)
        return response

    def _post(self, body: dict[str, Any], deadline: float) -> Response:
        headers = {"Content-Type": "application/json", "User-Agent": "vaultdream"}
        headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        post, data = web.Request(self._url, json.dumps(body).encode(), headers), bytearray()
        try:
            with self._opener.open(post, timeout=max(0.01, deadline - time.monotonic())) as response:
                # In pieces, since some servers send spaces to keep the line open, and a socket would wait for ever.
                while len(data) < MOST_BYTES and (piece := response.read1(65_536)):
                    data += piece
                    if time.monotonic() > deadline:
                        raise TimeoutError
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, TimeoutError):
                raise cause from None
            raise Failed(
                f"The server of {self.name} cannot be reached ({self._shown(str(cause))}). "
                "Start it, or check runner_url."
            ) from None
        return Response(response.status, response.headers, data.decode(errors="replace"))

    def _refusal(self, response: Response, request: Request) -> Failed:
        if 300 <= response.status < 400:
            moved = self._shown(response.headers.get("Location", "another address"))
            return Failed(f"The server of {self.name} points to {moved}. If you trust that, make it the runner_url.")
        if response.is_out_of_quota:
            return runner_messages.out_of_quota(self.name, self._cause(response))
        if response.is_out_of_room:
            return self._failed(response, _needs_more_context(request))
        usual = "Try again later" if response.is_busy else "Check runner_model, and its context size"
        return self._failed(response, ADVICE.get(response.status, usual))

    def _reply(self, response: Response, request: Request) -> Reply:
        try:
            said = json.loads(response.body)
            choice, tokens = said["choices"][0], runner_messages.tokens_used(said.get("usage"))
            content = choice["message"].get("content") or ""
            text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._failed(response, "That is no chat completion: check runner_url") from None
        if tokens and truncation.was_cut(request.system + request.message, counted=tokens[0]):
            raise Failed(
                f"The server of {self.name} cut the prompt short: it read {tokens[0]:,} of about {request.tokens:,} "
                f"tokens. Its answer was not used. {_needs_more_context(request)}.",
                tokens,
            )
        if choice.get("finish_reason") == "length":
            raise Failed(
                f"The server of {self.name} cut the answer off at its length limit, so it was not used. "
                f"Raise the server's limit on output or its context ({MORE_CONTEXT}), or choose a model that "
                "thinks less before it answers.",
                tokens,
            )
        return Reply(text, tokens)

    def _failed(self, response: Response, advice: str) -> Failed:
        return Failed(f"The server of {self.name} answered {response.status} ({self._cause(response)}). {advice}.")

    def _cause(self, response: Response) -> str:
        try:
            error = json.loads(response.body)["error"]
            words = str(error["message"] if isinstance(error, dict) else error)
        except (ValueError, LookupError, TypeError):
            words = response.body
        return self._shown(words) or "no message"

    def _shown(self, words: str) -> str:
        """A server may say a wrong key back."""
        return quoted(words.replace(self._key, "[key]") if self._key else words)


def _needs_more_context(request: Request) -> str:
    enough = math.ceil((request.tokens + ROOM_FOR_AN_ANSWER) / 8_192) * 8_192
    return f"Give the model a context of {enough} tokens or more ({MORE_CONTEXT})"


def _address(url: str) -> SplitResult:
    try:
        address = urlsplit(url.strip())
        usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise unset("runner_url", 'it must be the server\'s address, as in "http://localhost:11434/v1"')
    if "@" in address.netloc:
        raise unset("runner_url", "it may hold no password. Name the key's variable in runner_key_variable")
    return address


def _key(variable: str) -> str:
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not re.fullmatch(r"[!-~]+", key):
        # People put the key itself there, so only what is plainly a variable's name is said back.
        name = variable if re.fullmatch(r"[A-Z]+(_[A-Z0-9]{1,12})+", variable) else "the variable that it names"
        cause = "holds more than a key" if key else "is not set"
        raise unset("runner_key_variable", f"{name} {cause}. The key belongs in that environment variable")
    return key


def _retry_after(header: str | None, usual: float) -> float:
    """Seconds, or a time."""
    try:
        if header and re.fullmatch(r"[\d. ]+", header):
            return float(header)
        return max(0.0, (parsedate_to_datetime(header or "") - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return usual
