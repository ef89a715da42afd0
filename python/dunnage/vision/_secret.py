"""An API key, and its removal from any text that a server may have echoed it in."""

import base64
import contextlib
import logging
from collections.abc import Iterator
from urllib.parse import quote

from dunnage import InputError

# Providers echo a key's ends, so any run of it this long is hidden too.
SHORTEST_RUN = 8
# A shorter key is a placeholder, such as "x", and hiding it would garble every word.
SHORTEST_KEY = 4
CLIENT_LOGGERS = ("openai", "httpx", "httpcore")


class Secret(logging.Filter):
    def __init__(self, key: str | None) -> None:
        super().__init__()
        self.key = (key or "").strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError("the API key has characters that a header cannot hold; copy it again")
        self._length = min(len(self.key), SHORTEST_RUN)
        forms = [self.key, quote(self.key, safe="")]
        forms += [base64.b64encode(text.encode()).decode() for text in (self.key, f"Bearer {self.key}")]
        self._runs = {
            form[start : start + self._length]
            for form in forms
            for start in range(len(form) - self._length + 1)
        }

    def hide(self, text: str) -> str:
        if len(self.key) < SHORTEST_KEY:
            return text
        pieces: list[str] = []
        end = 0
        for start in range(len(text) - self._length + 1):
            if text[start : start + self._length] in self._runs:
                if start > end or not pieces:
                    pieces += [text[end:start], "[key]"]
                end = start + self._length
        return "".join(pieces) + text[end:]

    def clean(self, text: str) -> str:
        """Return a server's words on one line, without the key or a terminal's control codes."""
        return self.hide("".join(letter if letter.isprintable() else " " for letter in text))

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self.hide(record.getMessage()), None
        record.exc_info = record.exc_text = None
        return True

    @contextlib.contextmanager
    def hidden_from_logs(self) -> Iterator[None]:
        """At the debug level, the client and its HTTP library log a reply's headers."""
        names = [name for name in list(logging.root.manager.loggerDict) if name.startswith(CLIENT_LOGGERS)]
        loggers = [logging.getLogger(name) for name in names]
        for logger in loggers:
            logger.addFilter(self)
        try:
            yield
        finally:
            for logger in loggers:
                logger.removeFilter(self)
