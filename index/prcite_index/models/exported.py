"""Run an export, with no torch."""

import ctypes
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from prcite_index.models.spec import GRAPH, TOKENIZER, Manifest

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_ERRORS_ONLY = 3


class ExportedModel:
    """Each text runs alone, on one core. So nothing is padded, and no vector depends on its neighbours in a batch."""

    def __init__(self, folder: Path, manifest: Manifest, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _ERRORS_ONLY
        options.enable_mem_pattern = False  # it keeps a plan for every length of text
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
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
        given = {"input_ids": tokens.ids, "token_type_ids": tokens.type_ids}
        (output,) = self._session.run(None, {name: np.array([given[name]], np.int64) for name in self._inputs})
        return np.asarray(output, np.float32).reshape(-1)


def _normalised(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)


def _return_freed_memory() -> None:
    """Parsing the graph and the tokenizer frees tens of MB, which glibc would keep."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
