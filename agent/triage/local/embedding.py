"""Sentence embeddings from an ONNX model, on one thread and within a bounded number of tokens."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import structlog
from numpy.typing import NDArray

from agent.triage.local.cache import write_atomically

Floats = NDArray[np.float32]

MOST_TOKENS = 128
HUB_SECONDS = 10
TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")

log = structlog.get_logger()


class Embedder:
    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        weights = next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)
        if weights is None:
            raise FileNotFoundError(f"{folder} holds none of {', '.join(WEIGHTS)}")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()
        self._truncation = Truncation(MOST_TOKENS)
        self.folder = folder
        with weights.open("rb") as file:
            self.identity = hashlib.file_digest(file, "sha256").digest()[:4]
        self.size = len(self.embed("size"))
        # An English model reads both as the same run of unknown characters.
        self.knows_chinese = bool(self.embed("退款") @ self.embed("缓慢") < 0.99)

    def embed(self, text: str) -> Floats:
        """One text a call: in a batch, a quantised model's answer depends on the other texts."""
        encoded = self._tokenizer.encode(text[: MOST_TOKENS * 8], padding=None, truncation=self._truncation)
        ids = np.array([encoded.ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        return unit(np.atleast_2d(tokens).mean(axis=0))


def cosines(vectors: Floats, vector: Floats) -> Floats:
    """Not `@`, which would wake BLAS's threads to spin beside the bot's."""
    return np.asarray(np.einsum("ij,j->i", vectors, vector), np.float32)


def unit(vector: Floats) -> Floats:
    return vector / np.float32(np.linalg.norm(vector) or 1)


@cache
def load_embedder(name: str, cache_dir: Path) -> Embedder | None:
    """`name` is a folder, a model on the hub, or "none"."""
    if name.lower() == "none":
        log.info("no embedding model is set; n-grams alone serve")
        return None
    try:
        folder = Path(name).expanduser()
        return Embedder(folder) if folder.is_dir() else _from_hub(name, cache_dir)
    except Exception as error:  # The hub, the tokenizer and ONNX Runtime share no narrower class.
        log.warning(
            "the embedding model cannot be had; n-grams alone serve",
            model=name,
            cause=f"{type(error).__name__}: {error}".partition("\n")[0],
            remedy="set GATEPOST_EMBEDDING_MODEL to a folder that holds the model, or to none",
        )
        return None


def _from_hub(name: str, cache_dir: Path) -> Embedder:
    """The hub's own cache holds the files. A note of where saves importing its client at every start."""
    note = cache_dir / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.embedding"
    with suppress(Exception):
        return Embedder(Path(note.read_text()))
    embedder = Embedder(_download(name))
    write_atomically(note, str(embedder.folder).encode())
    return embedder


def _download(name: str) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def cached(file: str) -> bool:
        return isinstance(try_to_load_from_cache(name, file), str)

    def fetch(file: str) -> Path:
        if not cached(file):
            # A download retries for minutes. This fails at once where there is no hub to reach.
            get_hf_file_metadata(hf_hub_url(name, file), timeout=HUB_SECONDS)
        return Path(hf_hub_download(name, file, local_files_only=cached(file)))

    folder = fetch(TOKENIZER).parent
    for weights in sorted(WEIGHTS, key=cached, reverse=True):
        with suppress(RemoteEntryNotFoundError):
            fetch(weights)
            break
    return folder
