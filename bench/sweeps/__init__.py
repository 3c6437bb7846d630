"""Many runs at once: on this machine, or spread over a Dask cluster."""
