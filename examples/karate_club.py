"""A karate club split in two. From where its two leaders went, say where everyone else did."""

import networkx as nx

import graphssl

G = nx.karate_club_graph()
result = graphssl.classify(G, {0: "Mr. Hi", 33: "Officer"})
print(result)

right = sum(label == G.nodes[member]["club"] for member, label in result.labels.items())
print(f"{right} of {len(G)} members are placed in the club that they joined.")
