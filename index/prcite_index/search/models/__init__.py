"""Running the embedder and the cross-encoder: as int8 ONNX on a CPU, or else through sentence-transformers."""

import os

# Both libraries read these as they load. Only this package imports them, in a child or on a Dask worker too.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
