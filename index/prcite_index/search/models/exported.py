"""Run an export, with no torch."""

import ctypes
import sys
import threading
import weakref
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from prcite_index.child_process import CORES
from prcite_index.search.models.spec import GRAPH, TABLE, TOKENIZER, Manifest

ERRORS_ONLY = 3


class ExportedModel:
    """Each text runs alone. So nothing is padded, and no vector depends on its neighbours in a batch."""

    def __init__(self, folder: Path, manifest: Manifest, threads: int | None = None, per_text: int = 1) -> None:
        """`per_text` threads work on each text. A second makes a lone question quicker, and a batch slower."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = min(per_text, CORES), ERRORS_ONLY
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the core has other work
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # the export did that
        options.enable_mem_pattern = False  # it keeps a plan for every length of text
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._table = _TokenTable(folder / TABLE)
        _return_freed_memory()
        self._manifest = manifest
        self._map = map if threads == 1 else ThreadPoolExecutor(threads or CORES, "model").map

    def documents(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return _normalised(self._run_all([(self._manifest.document_prompt + text,) for text in texts]))

    def questions(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return _normalised(self._run_all([(self._manifest.query_prompt + text,) for text in texts]))

    def scores(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        return self._run_all(pairs)[:, 0]

    def _run_all(self, inputs: Sequence[tuple[str, ...]]) -> NDArray[np.float32]:
        if len(inputs) == 1:
            return self._run(inputs[0])[None]
        # Longest first, so that the cores finish together.
        by_length = sorted(dict.fromkeys(inputs), key=lambda texts: -sum(map(len, texts)))
        outputs = dict(zip(by_length, self._map(self._run, by_length), strict=True))
        return np.stack([outputs[texts] for texts in inputs])

    def _run(self, texts: tuple[str, ...]) -> NDArray[np.float32]:
        tokens = self._tokenizer.encode(texts[0], texts[1] if len(texts) > 1 else None)
        ids, types = np.array([tokens.ids, tokens.type_ids], np.int64)
        given = {"rows": self._table.rows(tokens.ids), "input_ids": ids, "token_type_ids": types}
        (output,) = self._session.run(None, {name: given[name][None] for name in self._inputs})
        return np.asarray(output, np.float32).reshape(-1)


class _TokenTable:
    """The token embeddings. A text's few rows are read from the file, since a memory map would soon hold them all."""

    def __init__(self, path: Path) -> None:
        table = np.load(path, mmap_mode="r")
        self._start, self._row_bytes, self._dtype = table.offset, table.strides[0], table.dtype
        self._file, self._seeking = path.open("rb", buffering=0), threading.Lock()
        weakref.finalize(self, self._file.close)

    def rows(self, ids: Sequence[int]) -> NDArray[np.float32]:
        with self._seeking:
            found = b"".join(map(self._row, ids))
        return np.frombuffer(found, self._dtype).reshape(len(ids), -1).astype(np.float32)

    def _row(self, token: int) -> bytes:
        self._file.seek(self._start + token * self._row_bytes)
        return self._file.read(self._row_bytes)


def _normalised(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)


def _return_freed_memory() -> None:
    """Parsing the graph and the tokenizer frees tens of MB, which glibc would keep."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
