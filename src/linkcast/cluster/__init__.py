"""Work done by the workers of a Dask cluster. Dask is imported only when one is named."""

from linkcast.cluster.workers import connected, run_on

__all__ = ["connected", "run_on"]
