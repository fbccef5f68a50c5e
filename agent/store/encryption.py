"""Encryption at rest: the key, and the column type that applies it."""

import hashlib
import os
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pydantic import ConfigDict, TypeAdapter
from sqlalchemy import Dialect, LargeBinary, TypeDecorator

from agent.errors import GatepostError

T = TypeVar("T")
_NONCE_BYTES = 12


class WrongKeyError(GatepostError):
    def __init__(self) -> None:
        super().__init__(
            "The stored data was encrypted with another key, and has been left untouched. "
            "Set GATEPOST_SECRET_KEY to that key, or put its secret.key back in the data directory."
        )


class Cipher:
    """AES-256-GCM. Of several comma-separated keys the first encrypts, and any may decrypt."""

    def __init__(self, keys: str) -> None:
        self._keys = [AESGCM(hashlib.sha256(key.strip().encode()).digest()) for key in keys.split(",")]

    def encrypt(self, plain: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._keys[0].encrypt(nonce, plain, None)

    def decrypt(self, sealed: bytes) -> bytes:
        for key in self._keys:
            try:
                return key.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
            except InvalidTag:
                continue
        raise WrongKeyError


# A column type is told only the dialect, and each engine has a dialect of its own.
CIPHERS: WeakKeyDictionary[Dialect, Cipher] = WeakKeyDictionary()


class Sealed(TypeDecorator[T], Generic[T]):
    """An encrypted column. It holds bytes as they are, and any other type as pydantic's JSON."""

    impl = LargeBinary
    cache_ok = True

    def __init__(self, holds: Any) -> None:
        super().__init__()
        self.holds = holds
        self._json: TypeAdapter[T] | None = None
        if holds is not bytes:
            own_config = hasattr(holds, "model_config")
            self._json = TypeAdapter(
                holds, config=None if own_config else ConfigDict(hide_input_in_errors=True)
            )

    def process_bind_param(self, value: Any, dialect: Dialect) -> bytes | None:
        if value is None:
            return None
        return CIPHERS[dialect].encrypt(self._json.dump_json(value) if self._json else value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        if value is None:
            return None
        plain = CIPHERS[dialect].decrypt(value)
        return self._json.validate_json(plain) if self._json else plain
