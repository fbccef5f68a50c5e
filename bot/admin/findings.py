"""What a check found, and how that is printed."""

from typing import Literal, NamedTuple

import typer

State = Literal["ok", "warn", "fail"]
_COLOURS: dict[State, str] = {"ok": "green", "warn": "yellow", "fail": "red"}


class Finding(NamedTuple):
    state: State
    subject: str
    text: str
    """Unless all is well, it ends with the remedy."""

    def show(self) -> None:
        mark = typer.style(f"{self.state:<4}", fg=_COLOURS[self.state], bold=True)
        printable = "".join(each if each.isprintable() else " " for each in self.text)
        typer.echo(f"{mark}  {self.subject:<17}  {printable}")
