"""Getting results: jobs, shards, the cluster and the ceiling on queries."""
