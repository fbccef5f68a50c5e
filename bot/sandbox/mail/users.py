"""Who may log in to the sandbox's servers."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Users:
    passwords: dict[str, str] = field(default_factory=dict)
    token_owner: Callable[[str], str | None] = lambda token: None
    # Opens every mailbox, so that mail can be delivered and inspected whatever its owner's password is.
    operator_password: str = field(default_factory=secrets.token_hex)

    def accepts_password(self, address: str, password: str) -> bool:
        return address in self.passwords and password in (self.passwords[address], self.operator_password)

    def accepts_token(self, address: str, token: str) -> bool:
        return address in self.passwords and self.token_owner(token) == address
