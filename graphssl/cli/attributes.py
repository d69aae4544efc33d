"""The nodes' own columns and attributes, on their way to the output."""

from typing import Any

from graphssl._utils.errors import InputError, listing
from graphssl.cli.loading import Job
from graphssl.graph.networks import is_network


def carried(job: Job) -> dict[str, list[str | None]]:
    """The columns of --carry, as text in the order of the nodes."""
    a = job.arguments
    if a.carry is None:
        return {}
    rows = _attributes(job, a.nodes or (a.graph if job.points else a.labels)).values()
    known = list(dict.fromkeys(name for row in rows for name in row))
    if not known or set(a.carry) - set(known):
        raise InputError(f"--carry takes columns of the nodes, and they have {listing(known)}.")
    names = a.carry or known
    return {name: [str(row[name]) if name in row else None for row in rows] for name in names}


def annotated(job: Job) -> Any:
    """The graph for NetworkX, with the attributes of the table of nodes."""
    G = job.network if is_network(job.network) else job.network.to_networkx()
    G.add_nodes_from(_attributes(job, job.arguments.nodes).items())
    return G


def _attributes(job: Job, path: str | None) -> dict[Any, dict[str, Any]]:
    """What the graph's file, and any table at `path`, say of each node."""
    G, nodes = job.network, job.graph.nodes
    found = {node: dict(G.nodes[node]) if is_network(G) else {} for node in nodes}
    if path:
        rows = job.table(path, nodes)
        for node, cells in rows.attributes(rows.find(nodes)).items():
            found.get(node, {}).update(cells)
    return found
