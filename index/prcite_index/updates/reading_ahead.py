"""A large import on two cores: a second process reads the next batch while this one stores the last.

It only saves time. Whatever it leaves out, or all if it fails, the import reads by itself.
"""

import logging
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from msgspec import DecodeError, msgpack

from prcite_index.child_process import CORES, Helper
from prcite_index.derive.merge import Sighting, merge
from prcite_index.errors import PrciteError
from prcite_index.gc_tuning import fewer_collections
from prcite_index.model.record import PullRequest
from prcite_index.sources.payload import Payload
from prcite_index.sources.reading import read_pull
from prcite_index.store.records import Rows, rows_of

log = logging.getLogger(__name__)


class Read(NamedTuple):
    pull: PullRequest
    rows: Rows  # if nothing else is known of the PR


Reads = dict[tuple[str, str], Read]  # by the payload's digest and source


class ReaderAhead:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "reader")
        self._helper: Helper | None = None
        self._is_usable = CORES > 1

    @property
    def has_started(self) -> bool:
        return self._helper is not None

    def begin(self, payloads: Iterable[Payload]) -> Callable[[], Reads]:
        """What it returns waits for the result."""
        if not (self._is_usable and (listed := list(payloads))):
            return dict
        try:
            self._helper = self._helper or Helper("read on a second core")
        except OSError as error:
            self._give_up(error)
            return dict
        reply = self._thread.submit(self._helper.call, f"{__name__}:read_all", listed)

        def result() -> Reads:
            try:
                return {(digest, source): read for digest, source, read in _DECODER.decode(reply.result())}
            except (PrciteError, DecodeError) as error:
                self._give_up(error)
                return {}

        return result

    def _give_up(self, error: Exception) -> None:
        log.debug("The import goes on with one core. %s", error)
        self._is_usable = False

    def close(self) -> None:
        if self._helper:
            with self._helper:
                self._helper.kill()
                self._thread.shutdown(cancel_futures=True)


@fewer_collections()
def read_all(payloads: list[Payload]) -> bytes:
    """In the second process. msgpack is several times quicker than pickle for records."""
    reads = []
    for payload in payloads:
        if isinstance(pull := read_pull(payload), PullRequest):
            alone = merge([Sighting(pull, payload.digest, payload.kind)])
            reads.append((payload.digest, payload.source, Read(pull, rows_of(alone))))
    return msgpack.encode(reads)


_DECODER = msgpack.Decoder(list[tuple[str, str, Read]])
