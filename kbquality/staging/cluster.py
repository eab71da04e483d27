"""Workers on an existing Dask cluster. Dask runs a task again if its worker dies."""

import logging
import uuid
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

from kbquality.errors import KbqError
from kbquality.staging.scratch import Scratch

_CONNECT_SECONDS = 10


class Cluster:
    def __init__(self, address: str, scratch: Scratch) -> None:
        try:
            import distributed
        except ImportError:
            raise KbqError(
                "--cluster needs an extra. Install kbquality again, with [cluster] after its path."
            ) from None
        if address.partition("://")[0] not in ("tcp", "tls", address):
            raise KbqError("--cluster takes the scheduler's address, such as tcp://HOST:8786.")
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its failures are reported here
        self.failures = distributed.KilledWorker, distributed.CancelledError
        try:
            self._client: Any = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except OSError, ValueError:
            raise KbqError(f"No Dask scheduler answers at {address}. Check that it runs.") from None
        try:
            self.threads = self._check(address, scratch)
        except BaseException:
            self.shutdown()
            raise

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        # Dask would look for tasks and keys inside the arguments.
        return self._client.submit(partial(function, *arguments), key=f"kbq-{uuid.uuid4().hex}")

    def shutdown(self, **_: object) -> None:
        self._client.close()

    def _check(self, address: str, scratch: Scratch) -> int:
        if not (threads := sum(self._client.nthreads().values())):
            raise KbqError(
                f"The cluster at {address} has no workers. Run: dask worker {address} --nthreads 1"
            )
        for worker, found in self._client.run(partial(version, "kbquality"), on_error="return").items():
            if found != version("kbquality"):
                raise KbqError(
                    f"The worker {worker} lacks kbquality {version('kbquality')}. Install it there."
                )
        scratch.keep("probe", probe := uuid.uuid4().bytes)
        for worker, found in self._client.run(partial(scratch.read, "probe"), on_error="return").items():
            if found != probe:
                raise KbqError(
                    f"The worker {worker} cannot read the staged files. Give --staging a folder that every "
                    "machine has at the same path, or s3://BUCKET/PREFIX."
                )
        return int(threads)
