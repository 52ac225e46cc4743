"""Which model to run, and what is known of it without loading it."""

import hashlib
import shutil
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import msgspec
import platformdirs

from prcite_index.model.text import squash

DEFAULT_MODEL = "ibm-granite/granite-embedding-small-english-r2"
DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MAX_TOKENS = 192  # more costs time and finds no more

MANIFEST, GRAPH, TOKENIZER, TABLE = "manifest.json", "model.onnx", "tokenizer.json", "tokens.npy"
WEIGHTS = "weights.npz"  # between the two halves of an export

_RECIPE = 3  # raise it when the export changes, so that cached ones are made again
_GPU_TOOLS = ("nvidia-smi", "rocm-smi")

Kind = Literal["SentenceTransformer", "CrossEncoder"]
Backend = Literal["auto", "int8", "float32"]


def default_cache() -> Path:
    return platformdirs.user_cache_path("prcite", appauthor=False)


class Manifest(msgspec.Struct):
    """The outcome of an export. It is written last, so a folder that has one is whole."""

    backend: Literal["int8", "float32"] = "int8"
    failure: str | None = None
    query_prompt: str = ""
    document_prompt: str = ""

    @classmethod
    def failed(cls, error: Exception) -> "Manifest":
        return cls("float32", squash(str(error) or repr(error))[:200])


@dataclass(frozen=True)
class ModelSpec:
    kind: Kind
    name: str  # on the hub, or a folder
    cache: Path
    backend: Backend = "auto"

    @property
    def is_embedder(self) -> bool:
        return self.kind == "SentenceTransformer"

    @property
    def setting(self) -> str:
        return "PRCITE_MODEL" if self.is_embedder else "PRCITE_RERANKER"

    @cached_property
    def may_use_gpu(self) -> bool:
        """Only torch can say for sure, and importing it takes seconds."""
        return self.backend == "auto" and any(map(shutil.which, _GPU_TOOLS))

    @cached_property
    def identity(self) -> str:
        """A folder's weights can be replaced under the same name, so a sample of them is part of it."""
        if not Path(self.name).is_dir():
            return self.name
        sample = hashlib.sha256()
        for path in sorted(path for path in Path(self.name).iterdir() if path.suffix in (".safetensors", ".bin")):
            with path.open("rb") as weights:
                weights.seek(path.stat().st_size // 2)
                sample.update(weights.read(1 << 20))
        return f"{Path(self.name).resolve().name}@{sample.hexdigest()[:12]}"

    @cached_property
    def folder(self) -> Path:
        """Where its export is cached. Another torch may export it, or see the GPU, where this one did not."""
        key = (_RECIPE, self.kind, self.identity, MAX_TOKENS, self.may_use_gpu, version("torch"))
        return self.cache / "models" / f"{Path(self.name).name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:12]}"

    def manifest(self) -> Manifest | None:
        if self.backend == "float32":
            return Manifest("float32")
        try:
            return msgspec.json.decode((self.folder / MANIFEST).read_bytes(), type=Manifest)
        except (OSError, ValueError, msgspec.DecodeError):  # a power cut may leave it short; it is then made again
            return None

    def vector_name(self) -> str:
        """The name that its vectors are stored under. Vectors with different names are never compared."""
        return f"{self.identity}|{(self.manifest() or Manifest()).backend}|{MAX_TOKENS}"
