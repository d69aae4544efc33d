"""Run the benchmarks, and put their tables and plots into the docs."""

import argparse
import re
import warnings
from pathlib import Path

from benchmarks import (
    accuracy,
    default,
    distributed,
    edge_tables,
    features,
    front_ends,
    functions,
    gpu,
    graphs,
    machine,
    multilevel,
    peers,
    pictures,
    points,
    prepared,
    ranking,
    startup,
    suite,
    tables,
    trust,
    two_sided,
    walks,
)

DOCS = Path(__file__).parent.parent / "docs"
TABLES = {
    "machine": machine.machine,
    "suite": suite.headline,
    "suite-losses": suite.losses,
    "as-published": suite.as_published,
    "suite-large": suite.large,
    "two-sided": two_sided.beside_peers,
    "accuracy": accuracy.beside_published_peers,
    "splits": suite.standard_splits,
    "neural": features.neural_scores,
    "neural-times": features.neural_times,
    "cost": default.cost,
    "memory": default.memory,
    "rank": ranking.precision,
    "rank-speed": ranking.speed,
    "expectation": trust.expectation,
    "suggest": trust.suggestions,
    "unseen": trust.unseen_classes,
    "explain": trust.explanations,
    "networkx": graphs.from_networkx,
    "edges": edge_tables.beside_networkx,
    "matrix": graphs.from_matrix,
    "growth": graphs.growth,
    "startup": startup.startup,
    "front-ends": front_ends.front_ends,
    "tables": tables.reading,
    "peers-networkx": peers.on_networks,
    "peers-matrix": peers.on_matrices,
    "peers-points": peers.on_points,
    "peers-files": peers.on_files,
    "functions": functions.on_graphs,
    "functions-labels": functions.on_labels,
    "functions-points": functions.on_points,
    "pictures": pictures.pictures,
    "usps": pictures.usps,
    "dask": distributed.solve,
    "dask-bytes": distributed.traffic,
    "dask-large": distributed.large,
    "meshes": multilevel.meshes,
    "choice": multilevel.social_choice,
    "tags": prepared.tags,
    "wnll-mbo": prepared.beside_graphlearning,
    "pagerank": prepared.beside_igraph,
    "p-laplace": prepared.p_laplace,
    "single-pass": multilevel.single_pass,
    "clustering": multilevel.clustering,
    "walks": walks.commute_times,
    "lnp": points.lnp_weights,
    "neighbours": points.neighbours,
    "points": points.points_to_labels,
    "large-points": points.large_points,
    "gpu-machine": gpu.card,
    "gpu-graph": gpu.large_graph,
    "gpu-sizes": gpu.sizes,
    "gpu-points": gpu.points,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}; by default all")
    names = parser.parse_args().tables or list(TABLES)
    if unknown := set(names) - set(TABLES):
        parser.error(f"there is no table {unknown.pop()!r}")
    warnings.simplefilter("ignore")
    for name in names:
        print(f"\n{name}", flush=True)
        if (text := TABLES[name]()) is None:
            print("skipped: it needs GRAPHSSL_DATA or a GPU")
            continue
        place = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
        for page in DOCS / "benchmarks.md", DOCS / "papers.md":
            page.write_text(place.sub(text + "\n", page.read_text("utf-8"), count=1), "utf-8")


if __name__ == "__main__":
    main()
