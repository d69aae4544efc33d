"""Find each member's department from a few known ones: `python social_network.py EDGES KNOWN`.

With SNAP's email-Eu-core.txt, and any part of its file of departments.
"""

import sys

import graphssl

graph = graphssl.files.read_graph(sys.argv[1])
result = graphssl.classify(graph, graphssl.files.read_labels(sys.argv[2], graph))
print(result)

doubtful = result.to_frame().query("confidence > 0").nsmallest(3, "confidence")
for member, (department, confidence) in doubtful.iterrows():
    reasons = ", ".join(f"{p.node} (in {p.label})" for p in result.explain(member, 3))
    print(f"{member} is in {department}, with confidence {confidence:.0%}; nearest are {reasons}")
