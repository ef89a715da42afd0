"""One chat completion from an OpenAI-compatible endpoint, through the official client."""

import json
import queue
import threading
import time
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from dunnage import Error, InputError

from ._secret import Secret

MAX_REPLY_BYTES = 1 << 20
MAX_QUOTED = 300  # characters of a server's words in a message
LONGEST_TIMEOUT = 86_400  # s

# The client adds headers from OPENAI_* variables, which may be meant for another provider.
SENT_HEADERS = {"host", "accept", "content-type", "content-length", "user-agent", "x-stainless-raw-response"}

HTTP_REMEDIES = {
    401: "check the key, and that --key-variable or api_key gives it",
    403: "check the key and its permissions",
    404: "check the model's name, and that the endpoint ends as the server expects, usually in /v1",
    413: "send smaller images",
    429: "wait, or check the account's quota",
}

Message = dict[str, Any]


class Reply(NamedTuple):
    text: str
    is_cut: bool  # at the server's limit on tokens


class PlannerError(Error):
    """The endpoint gave no usable plan."""


def _host(url: str) -> str:
    """The messages never quote the URL, which may hold a key."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not url.isprintable() or " " in url:
        raise InputError("the endpoint is not an http or https URL; write it as http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError("the endpoint has a password or a query; leave it out, and use --key-variable")
    return parts.netloc


class Endpoint:
    def __init__(self, url: str, model: str, secret: Secret, timeout: float) -> None:
        if not 0 < timeout <= LONGEST_TIMEOUT:
            raise InputError(f"the timeout is {timeout}; give seconds above 0, up to {LONGEST_TIMEOUT}")
        self.host = _host(url)
        self._url, self._model, self._secret, self._timeout = url, model, secret, timeout
        try:
            import openai
        except ImportError:
            raise InputError("an endpoint needs the openai client: pip install 'dunnage[vision]'") from None
        self._openai = openai

    def ask(self, messages: list[Message]) -> Reply:
        """No exception is chained, since the client's hold the key."""
        outcomes: queue.SimpleQueue[bytes | PlannerError] = queue.SimpleQueue()
        # The client's own time-out starts again at each byte, so a thread keeps the deadline.
        threading.Thread(target=lambda: outcomes.put(self._exchange(messages)), daemon=True).start()
        try:
            outcome = outcomes.get(timeout=self._timeout)
        except queue.Empty:
            outcome = self._late()
        if isinstance(outcome, PlannerError):
            raise outcome
        return self._reply(outcome)

    def quote(self, words: object) -> str:
        text = " ".join(self._secret.clean(str(words)).split())
        return f'"{text[:MAX_QUOTED]}{"..." if len(text) > MAX_QUOTED else ""}"'

    def _late(self) -> PlannerError:
        return PlannerError(f"{self.host} timed out after {self._timeout:g} s; raise --timeout")

    def _exchange(self, messages: list[Any]) -> bytes | PlannerError:
        deadline = time.monotonic() + self._timeout
        faults: list[PlannerError] = []

        def set_headers(request: Any) -> None:
            for name in set(request.headers) - SENT_HEADERS:
                del request.headers[name]
            if self._secret.key:
                request.headers["authorization"] = f"Bearer {self._secret.key}"

        def read_body(response: Any) -> bytes:
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    raise self._late()
                if len(body) > MAX_REPLY_BYTES:
                    raise PlannerError(f"{self.host} sent over {MAX_REPLY_BYTES >> 20} MiB, which is no task")
            return bytes(body)

        def stop_at_failure(response: Any) -> None:
            """The client would read a failure's body without limit."""
            if not response.is_success:
                faults.append(self._http_failure(response.status_code, b""))
                faults.append(self._http_failure(response.status_code, read_body(response)))
                raise faults[-1]

        try:
            http = self._openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=self._url.lower().startswith("https:"),  # a proxy could read a key in plain HTTP
                event_hooks={"request": [set_headers], "response": [stop_at_failure]},
            )
            client = self._openai.OpenAI(
                base_url=self._url, api_key="unused", http_client=http, timeout=self._timeout, max_retries=0
            )
            create = client.chat.completions.with_streaming_response.create
            with (
                self._secret.hidden_from_logs(),
                client,
                create(model=self._model, messages=messages) as reply,
            ):
                return read_body(reply)
        except Exception as error:
            if faults or isinstance(error, PlannerError):
                return PlannerError(str(faults[-1] if faults else error))
            if time.monotonic() >= deadline:
                return self._late()
            reason = self.quote(error.__cause__ or error)
            return PlannerError(
                f"the connection to {self.host} failed: {reason}; check that the server is up"
            )

    def _http_failure(self, status: int, body: bytes) -> PlannerError:
        if 300 <= status < 400:
            return PlannerError(
                f"{self.host} redirects (HTTP {status}), which is not followed; give the final URL"
            )
        words = _look_up(body, "error", "message") or _look_up(body) or body.decode(errors="replace")
        remedy = HTTP_REMEDIES.get(
            status, "try later" if status >= 500 else "check that the model takes images"
        )
        return PlannerError(f"{self.host} answered HTTP {status}: {self.quote(words)}; {remedy}")

    def _reply(self, body: bytes) -> Reply:
        choice = _look_up(body, "choices", 0)
        message = choice.get("message") if isinstance(choice, dict) else None
        if not isinstance(message, dict):
            words = self.quote(_look_up(body) or body.decode(errors="replace"))
            raise PlannerError(f"{self.host} sent no chat completion, but {words}; check the endpoint")
        if message.get("refusal") or choice.get("finish_reason") == "content_filter":
            raise PlannerError(f"the model refused: {self.quote(message.get('refusal') or 'content filter')}")
        content = message.get("content")
        if isinstance(content, list):
            content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
        return Reply(content if isinstance(content, str) else "", choice.get("finish_reason") == "length")


def _look_up(body: bytes, *path: str | int) -> Any:
    try:
        value = json.loads(body)
        for step in path:
            value = value[step]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return value
