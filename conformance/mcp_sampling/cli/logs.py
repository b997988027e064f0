"""Finding the messages in a file: JSON values, the lines of a host's log, or an event stream."""

import contextlib
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..protocol import codec
from ..protocol.messages import Role, other
from ..protocol.values import dig

Found = Iterator[tuple[int, Any]]  # a line's number, and its message or the error that kept it from being read

_UTF_16 = "the file is UTF-16; save it as UTF-8 (in PowerShell, with Out-File -Encoding utf8)"
_BINARY = "the file is not text; if it is compressed, unpack it first"
_HAR = (
    "the file is a HAR archive; take its bodies out first, as with: "
    "jq -r '.log.entries[] | .request.postData.text, .response.content.text | values'"
)
_EVENT_FIELD = re.compile(rb"(data|event|id|retry|): ?")
# A time, a [tag], a level, or the status line that `curl -i` saves.
_LOG_LINE = re.compile(
    rb"\[?(\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d)|\[[A-Za-z][\w .:/@-]*\] "
    rb"|(TRACE|DEBUG|INFO|WARN|WARNING|ERROR)\b|HTTP/\d"
)
_STARTS_AS_JSON = re.compile(rb'\s*(\{|\[\s*([\[\]{"]|$))')
_MESSAGE_START = re.compile(rb'(\[\s*)?\{\s*"(jsonrpc|id|method|params|result|error)"')
_TELLING_MEMBER = re.compile(rb'"(jsonrpc|maxTokens|stopReason|inputRequests)"')
_SENDER = re.compile(
    rb"\bfrom (?:the )?(client|server)\b|\b(client|server) *(?:-+>|=>|sent\b)"
    rb"|(?:\bto (?:the )?|-> *)(?P<receiver>client|server)\b",
    re.IGNORECASE,
)
_STRING_OR_BRACKET = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|([][{}])')
_DEPTH_CHANGES = {b"{": 1, b"[": 1, b"}": -1, b"]": -1}
_COLOUR = re.compile(rb"\x1b\[[\d;]*m")


class UnreadableFileError(Exception):
    """The message names the cause, and what to do."""


def read(name: str) -> Found:
    """`-` is standard input. An error of the whole file has line 0."""
    try:
        # Latin-1 keeps each byte, so that one line that is not UTF-8 does not cost the others.
        with open(sys.stdin.fileno() if name == "-" else name, encoding="latin-1", closefd=name != "-") as file:
            lines = iter(lambda: file.readline(codec.MAX_MESSAGE + 1), "")
            yield from _Reader().read(line.encode("latin-1") for line in lines)
    except (OSError, UnreadableFileError) as error:
        yield 0, error


@dataclass
class _Unfinished:
    """A value that is printed over several lines. It ends where its brackets balance."""

    prefix: bytes
    sender: Role | None
    lines: list[tuple[int, bytes]] = field(default_factory=list)
    size: int = 0
    depth: int = 0

    def add(self, number: int, line: bytes) -> bool:
        """True if the value ends with this line."""
        self.lines.append((number, line))
        self.size += len(line)
        for token in _STRING_OR_BRACKET.findall(line):
            self.depth += _DEPTH_CHANGES.get(token, 0)
        return self.depth <= 0

    def is_cut_off_by(self, line: bytes) -> bool:
        """Whether the line is a record of its own, so that this value was cut short or began at a stray bracket."""
        if _LOG_LINE.match(line):
            return True
        if not line.startswith(b'{"'):
            continues = _STARTS_AS_JSON.match(line) or line.lstrip().startswith(b'"')
            return not continues and _message_in(line) is not None
        in_array = self.lines[0][1].lstrip().startswith(b"[") and self.lines[-1][1].rstrip().endswith((b"[", b","))
        return not in_array and not isinstance(_decoded(line), codec.JunkError)


class _Reader:
    def __init__(self) -> None:
        self._unfinished: _Unfinished | None = None
        self._has_other_text = False  # a log or an event stream has lines that are not meant as messages

    def read(self, lines: Iterator[bytes]) -> Found:
        for number, line in enumerate(lines, 1):
            if number == 1:
                _refuse_other_encodings(line)
            if len(line) + (self._unfinished.size if self._unfinished else 0) > codec.MAX_MESSAGE:
                yield number, codec.LimitError(codec.TOO_LARGE)
                return
            if not (self._unfinished and _is_inner_line(line)):
                yield from self._line(number, _COLOUR.sub(b"", line.removeprefix(b"\xef\xbb\xbf")))
            elif self._unfinished.add(number, line):
                yield from self._finish()
        yield from self._finish()

    def _line(self, number: int, line: bytes) -> Found:
        sender: Role | None = None
        if (event_field := _EVENT_FIELD.match(line)) and (event_field[1] or not self._unfinished):
            self._has_other_text = True
            line, sender = line[event_field.end() :] if event_field[1] == b"data" else b"", "server"
        if not line.strip():
            return
        if self._unfinished and self._unfinished.is_cut_off_by(line):
            yield from self._finish()
        if not self._unfinished:
            yield from self._begin(number, line, sender)
            return
        if self._unfinished.add(number, line):
            yield from self._finish()

    def _begin(self, number: int, line: bytes, sender: Role | None) -> Found:
        self._has_other_text |= bool(_LOG_LINE.match(line))
        start = 0
        if not _STARTS_AS_JSON.match(line):
            if message := _message_in(line):
                self._has_other_text = True
                value = _decoded(_first_value(line[message.start() :]))
                yield from _messages(number, value, sender or _sender(line[: message.start()]))
                return
            if line.rstrip().endswith(b"{"):
                start = line.rindex(b"{")
            elif self._has_other_text and b'"jsonrpc"' not in line:
                return
        if not isinstance(value := _decoded(line), codec.JunkError) or not _STARTS_AS_JSON.match(line, start):
            yield from self._value(number, line, value, sender)
            return
        self._unfinished = _Unfinished(line[:start], sender or _sender(line[:start]))
        if self._unfinished.add(number, line[start:]):
            yield from self._finish()

    def _finish(self) -> Found:
        if unfinished := self._unfinished:
            self._unfinished = None
            text = b"".join(line for _, line in unfinished.lines)
            if isinstance(value := _decoded(text), codec.JunkError):
                value = _decoded(unfinished.prefix + text)  # so that the error quotes the line from its start
            yield from self._value(unfinished.lines[0][0], text, value, unfinished.sender)
            for number, line in unfinished.lines[1:] if isinstance(value, codec.JunkError) else ():
                if isinstance(swallowed := _decoded(line), dict) and "jsonrpc" in swallowed:
                    yield number, swallowed

    def _value(self, number: int, text: bytes, value: Any, sender: Role | None) -> Found:
        if isinstance(dig(value, "log", "entries"), list):
            raise UnreadableFileError(_HAR)
        if not self._has_other_text or _TELLING_MEMBER.search(text):
            yield from _messages(number, value, sender)


def _is_inner_line(line: bytes) -> bool:
    """Whether it can only go on with an indented value. Most lines of one do, so they are spared every other test."""
    return line.startswith(b"  ") and not line.isspace() and b'"jsonrpc"' not in line and b"\x1b" not in line


def _refuse_other_encodings(first_line: bytes) -> None:
    if first_line.startswith((b"\xff\xfe", b"\xfe\xff")) or re.match(rb"\0?([ -~]\0){2}", first_line):
        raise UnreadableFileError(_UTF_16)
    if b"\0" in first_line:
        raise UnreadableFileError(_BINARY)


def _message_in(line: bytes) -> re.Match[bytes] | None:
    return _MESSAGE_START.search(line) if b'"jsonrpc"' in line else None


def _sender(prefix: bytes) -> Role | None:
    if not (match := _SENDER.search(prefix)):
        return None
    named: Role = "client" if b"client" in match[0].lower() else "server"
    return other(named) if match["receiver"] else named


def _first_value(raw: bytes) -> bytes:
    """Without what the logger put after it. Text that is not JSON stays whole, for the decoder to say why."""
    with contextlib.suppress(ValueError, RecursionError):
        text = raw.decode()
        return text[: json.JSONDecoder().raw_decode(text)[1]].encode()
    return raw


def _messages(number: int, value: Any, sender: Role | None) -> Found:
    for each in value if isinstance(value, list) else [value]:
        yield number, {"from": sender, "message": each} if sender and isinstance(each, dict) else each


def _decoded(raw: bytes) -> Any:
    try:
        return codec.decode(raw)
    except (codec.JunkError, codec.LimitError) as error:
        return error
