"""Running the embedder and the cross-encoder: as int8 ONNX on a CPU, or else through sentence-transformers."""
