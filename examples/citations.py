"""Sort papers into fields from who cites whom: `python citations.py cora.cites labels.csv`.

The second file has a paper and its field on each line, for as few papers as you have read.
"""

import sys

import graphssl

graph = graphssl.files.read_graph(sys.argv[1])
labels = graphssl.files.read_labels(sys.argv[2], graph)
print(graphssl.evaluate(graph, labels), end="\n\n")

result = graphssl.classify(graph, labels, min_confidence=0.5)
print(result, end="\n\n")
for paper, given, predicted, _ in result.contradicted()[:3]:
    print(f"Paper {paper} is filed under {given}, but its citations say {predicted}.")
print("Read these next:", *graphssl.suggest(graph, labels, 5))
graphssl.files.write_result(result, "fields.csv")
graphssl.plot.result(result).figure.savefig("citations.png", dpi=110)
