"""Structured logs that hold no message text."""

import logging
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import structlog
from structlog.typing import EventDict

from agent.errors import GatepostError
from agent.secrets import mask_secrets


def configure_logs(level: str) -> None:
    """JSON lines on standard error, or columns when that is a terminal."""
    render = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso"),
            _describe,
            render,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _Printer(),
    )
    # Libraries log whole payloads at their lower levels, so they stay at warnings whatever is asked.
    logging.basicConfig(level=logging.WARNING, handlers=[_Forward()], force=True)
    logging.getLogger("dbos").handlers = [_Forward()]


def _describe(_logger: object, _method: str, event: EventDict) -> EventDict:
    """An exception's message may quote its input, so of others' only the type and the place are kept."""
    error = event.pop("exc_info", None)
    error = sys.exception() if error is True else error[1] if isinstance(error, tuple) else error
    if isinstance(error, GatepostError):
        event["error"] = str(error)
    elif isinstance(error, BaseException):
        frames = traceback.extract_tb(error.__traceback__)[-6:]
        event["error"] = type(error).__name__
        event["at"] = [f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}" for frame in frames]
    return event


class _Printer:
    def msg(self, line: str) -> None:
        with suppress(OSError):  # A full disk must not also break the code that is reporting it.
            sys.stderr.write(f"{line}\n")

    debug = info = warning = error = critical = msg


class _Forward(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # What follows a colon or a bracket is the library's copy of the data.
        headline = (
            record.getMessage().partition("\n")[0].partition(":")[0].partition("(")[0].partition("{")[0]
        )
        structlog.get_logger().log(
            min(record.levelno, logging.ERROR),
            mask_secrets(headline[:200]).text.strip(),
            library=record.name,
            exc_info=record.exc_info,
        )
