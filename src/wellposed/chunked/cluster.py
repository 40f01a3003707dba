"""Workers on this computer."""

from typing import Any

import dask
from distributed import Client

# Dask's own setting makes glibc hand back each freed array, which every step then faults in anew.
_ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": 2**26, "MALLOC_MMAP_THRESHOLD_": 2**25}
_ENVIRONMENT = "distributed.nanny.pre-spawn-environ"
# A solve goes where its chunk lies, so an idle worker must not wait long to take one over.
_BALANCE = {"distributed.scheduler.work-stealing-interval": "100ms"}


def local_cluster(workers: int, **settings: Any) -> Any:
    """A client of new single-threaded processes, which listen only on loopback."""
    with dask.config.set({_ENVIRONMENT: dask.config.get(_ENVIRONMENT) | _ALLOCATOR} | _BALANCE):
        return Client(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            # Even with no dashboard the scheduler serves its health, by default on a fixed port.
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            **settings,
        )
