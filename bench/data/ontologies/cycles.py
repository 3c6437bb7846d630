"""Breaking the cycles that arise where vocabularies disagree on which of two concepts is the broader.

Left in, they would make every concept of a cycle an ancestor of all that lies below any of them.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from bench.ragged import Ints, owners


def without_cycles(children: Ints, parents: Ints, n_concepts: int) -> tuple[Ints, Ints]:
    """The distinct links, sorted. One that lies on a cycle stays only if it leads nearer to a root."""
    upward = csr_array((np.ones(len(children), dtype=bool), (children, parents)), (n_concepts,) * 2)
    children, parents = owners(upward.indptr), upward.indices.astype(np.int64)
    _, component = connected_components(upward, connection="strong")
    keep = component[children] != component[parents]
    if not keep.all():
        # A cycle with nothing above it has its first concept for a root.
        components, first = np.unique(component, return_index=True)
        roots = first[~np.isin(components, component[children[keep]])]
        depth = dijkstra(upward.T, indices=roots, unweighted=True, min_only=True)
        keep |= depth[parents] < depth[children]
    return children[keep], parents[keep]
