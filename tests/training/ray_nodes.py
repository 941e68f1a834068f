"""Runs a head and a second node, with one core each, until standard input closes.

`ray start` is no use here: it looks for the machine's outside address whatever it is told.
"""

import sys

from ray.cluster_utils import Cluster

from mario_a3c.training.ray.cluster import PRIVATE_NODE, kept_private

if __name__ == "__main__":
    with kept_private():
        cluster = Cluster()
        options = {"num_cpus": 1, "object_store_memory": 2**27, **PRIVATE_NODE}
        _ = cluster.add_node(**options)
        second = cluster.add_node(**options)
    print(cluster.address, second.all_processes["raylet"][0].process.pid, flush=True)
    sys.stdin.read()
