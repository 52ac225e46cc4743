"""Export and load the model that a spec names. Nothing heavy is imported before it is needed."""

import logging
import shutil
from typing import TYPE_CHECKING

import msgspec
from filelock import FileLock

from prcite_index.child_process import run_in_child, waiting
from prcite_index.errors import ModelUnavailable
from prcite_index.model.text import squash
from prcite_index.search.models.spec import MANIFEST, Manifest, ModelSpec

if TYPE_CHECKING:
    from prcite_index.search.models.exported import ExportedModel
    from prcite_index.search.models.reference import ReferenceModel

    Model = ExportedModel | ReferenceModel

log = logging.getLogger(__name__)


def prepare(spec: ModelSpec) -> Manifest:
    """Download and export the model, unless that has been done."""
    if manifest := spec.manifest():
        return manifest
    try:
        spec.folder.parent.mkdir(parents=True, exist_ok=True)
        with waiting(), FileLock(spec.folder.parent / "export.lock"):  # one at a time, for memory's sake too
            if not spec.manifest():
                _export(spec)
    except OSError as error:
        raise ModelUnavailable(f"Cannot write to {spec.cache}: {error}. Name another with PRCITE_CACHE.") from error
    return prepare(spec)


def _export(spec: ModelSpec) -> None:
    """A model that won't export gets a manifest that says why, and is not tried again."""
    log.info("Preparing the model %s; this happens once.", spec.name)
    purpose, scratch = f"prepare the model {spec.name}", spec.folder / "scratch"
    shutil.rmtree(spec.folder, ignore_errors=True)  # what a killed or damaged export left
    scratch.mkdir(parents=True, exist_ok=True)
    try:
        manifest, expected = run_in_child(purpose, "prcite_index.search.models.tracing:trace", spec, scratch)
        if manifest.backend == "int8":
            manifest = run_in_child(
                purpose, "prcite_index.search.models.quantising:quantise", spec, scratch, manifest, expected
            )
        (scratch / MANIFEST).write_bytes(msgspec.json.encode(manifest))
        (scratch / MANIFEST).replace(spec.folder / MANIFEST)
    finally:
        shutil.rmtree(scratch if spec.manifest() else spec.folder)


def load(spec: ModelSpec, threads: int | None = None, per_text: int = 1) -> "Model":
    manifest = prepare(spec)
    if manifest.backend == "int8":
        from prcite_index.search.models.exported import ExportedModel

        try:
            return ExportedModel(spec.folder, manifest, threads, per_text)
        except Exception as error:  # onnxruntime and tokenizers share no base class
            raise ModelUnavailable(
                f"The export of {spec.name} is damaged ({squash(str(error))[:160]}). Delete {spec.folder}, and it is"
                " made again."
            ) from error
    if manifest.failure:
        log.warning(
            "%s won't export to int8 ONNX (%s), so sentence-transformers runs it, slower and in more memory.",
            spec.name,
            manifest.failure,
        )
    from prcite_index.search.models.reference import ReferenceModel

    return ReferenceModel(spec)
