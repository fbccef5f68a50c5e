"""Results go to standard output and all else to standard error. Others' text stays text in both."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from rich.console import Console
from rich.text import Text

# Control characters, line separators, lone surrogates, and the marks that reorder a line.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def console(*, stderr: bool = False) -> Console:
    """On a terminal both streams share one, which keeps a progress bar below what is printed."""
    return _console(stderr or (sys.stdout.isatty() and sys.stderr.isatty()))


@cache
def _console(stderr: bool) -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # The locale may have no Chinese.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def plain(text: str, style: str = "") -> Text:
    return Text(_UNSAFE.sub("\ufffd", text), style)


def tell(message: str, style: str = "yellow") -> None:
    console(stderr=True).print(plain(message, style), soft_wrap=True)


def json_line(json: str) -> str:
    """The same value, with nothing in it that a terminal would act on."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json) + "\n"


def write(text: str) -> None:
    """UTF-8 whatever the locale. A reader that has had enough, as `head` has, ends the command quietly."""
    try:
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(141) from None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


@contextmanager
def progress(
    doing: str, total: Callable[[], int | None] = lambda: None, *, wanted: bool = True
) -> Iterator[Callable[[], None]]:
    """A bar on a terminal, which goes when the work is done. What it yields counts one step."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda: None
        return
    from rich import progress as bars

    steps = total()
    counts = [bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn()] if steps else []
    with bars.Progress(
        bars.SpinnerColumn(),
        bars.TextColumn(doing, markup=False),
        *counts,
        console=console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(doing, total=steps)
        yield lambda: bar.advance(task)
