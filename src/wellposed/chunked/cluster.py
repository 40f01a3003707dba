"""Workers on this computer."""

from typing import Any

from distributed import Client


def local_cluster(workers: int, **settings: Any) -> Any:
    """A client of new single-threaded processes, which listen only on loopback."""
    return Client(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        # Even with no dashboard the scheduler serves its health, by default on a fixed port.
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        **settings,
    )
