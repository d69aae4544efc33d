"""One small graph, its labels and some points."""

import networkx as nx

from graphssl import from_networkx

EDGES = [("007", "Na", 0.5), ("Na", "1.0", 2), ("1.0", "Zoë", 1.25), ("Zoë", "007", 3)]


CLEAN = {
    "edges": "source,target,weight\n" + "".join(f"{u},{v},{w}\n" for u, v, w in EDGES),
    "labels": "node,label\n007,red\nNa,\n1.0,red\nZoë,blue\n",
    "points": "id,x,y,label\n007,0.5,1,red\nNa,2.25,-3,\nZoë,1e3,0.125,blue\n",
}


def headless(text):
    return text.partition("\n")[2]


def european(text):
    return (
        text.replace(",", ";").replace("0.5", "0,5").replace(".25", ",25").replace(".125", ",125")
    )


def edges_of(graph):
    G = from_networkx(graph).to_networkx() if isinstance(graph, nx.Graph) else graph.to_networkx()
    return {(frozenset((u, v)), w) for u, v, w in G.edges(data="weight")}


EXPECTED = {(frozenset((u, v)), w) for u, v, w in EDGES}
