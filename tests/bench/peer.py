"""txtai as a Python developer would wire it to a bot: `index TEXTS FOLDER`, or `chat FOLDER`."""

import json
import sys
import time
from pathlib import Path

from txtai import Embeddings

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def index(texts, folder):
    """Prints the time of indexing alone, without the imports and the loading of the model."""
    embeddings = Embeddings(path=MODEL, hybrid=True)
    documents = [json.loads(line) for line in Path(texts).read_text("utf-8").split("\n") if line]
    began = time.perf_counter()
    embeddings.index(documents)
    print(time.perf_counter() - began)
    embeddings.save(folder)


def chat(folder):
    embeddings = Embeddings().load(folder)
    for line in sys.stdin:
        print(json.dumps([hit[0] for hit in embeddings.search(json.loads(line)["question"], 5)]), flush=True)


{"index": index, "chat": chat}[sys.argv[1]](*sys.argv[2:])
