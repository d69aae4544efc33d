"""A graph and its labels, saved by other libraries, come back the same or are refused."""

import csv

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from graphssl import InputError
from graphssl.files import read_graph, read_labels
from tests.files.samples import edges_of

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.FileWarning")

AWKWARD = [
    "NA",
    "null",
    "007",
    "7",
    "7.0",
    "1e5",
    "-1",
    "#1",
    "# x",
    "%y",
    "Shop # 1",
    "a,b",
    "a;b",
]
AWKWARD += [
    "a|b",
    "a\tb",
    "a\nb",
    "a\r\nb",
    'say "hi"',
    '"',
    "O'Brien",
    "=1+1",
    "New York",
    "Zoë",
    "東京",
]
AWKWARD += ["source", "target", "node", "label", "id", "u", "v", "{}", "1,5", "True", "\\"]
PLAIN = [str(k) for k in range(10)] + ["ann", "bo", "cy", "dee", "eve", "n1", "n2", "n3"]


@st.composite
def problems(draw, names):
    names = draw(st.lists(st.sampled_from(names), min_size=3, max_size=7, unique=True))
    G = nx.path_graph(names)
    G.add_edges_from(draw(st.lists(st.permutations(names).map(lambda p: p[:2]), max_size=5)))
    if draw(st.booleans()):
        for *_, attributes in G.edges(data=True):
            attributes["weight"] = draw(st.sampled_from([1, 2, 0.5, 1.234, 1500, 1e-7]))
    classes = st.sampled_from([draw(st.sampled_from(AWKWARD)), "red"])
    return G, draw(st.dictionaries(st.sampled_from(names), classes, min_size=1))


def by_pandas(**options):
    return lambda frame, path: frame.to_csv(path, **options)


def by_csv(**options):
    def write(frame, path):
        with open(path, "w", newline="", encoding="utf-8") as file:
            csv.writer(file, **options).writerows([list(frame), *frame.to_numpy().tolist()])

    return write


def by_polars(method):
    def write(frame, path):
        getattr(pytest.importorskip("polars").DataFrame(frame.to_dict("list")), method)(path)

    return write


WRITERS = {
    "pandas.csv": by_pandas(index=False),
    "indexed.csv": by_pandas(),
    "headless.csv": by_pandas(index=False, header=False),
    "pandas.tsv": by_pandas(index=False, sep="\t"),
    "european.csv": by_pandas(index=False, sep=";", decimal=",", encoding="utf-8-sig"),
    "pandas.csv.gz": by_pandas(index=False),
    "pandas.parquet": pd.DataFrame.to_parquet,
    "module.csv": by_csv(),
    "quoted.csv": by_csv(quoting=csv.QUOTE_NONNUMERIC),
    "spaced.txt": by_csv(delimiter=" "),
    "polars.csv": by_polars("write_csv"),
    "polars.parquet": by_polars("write_parquet"),
}


def same_or_refused(read, expected, path, may_refuse):
    try:
        found = read()
    except InputError as error:
        if not (may_refuse and str(error).startswith(str(path))):
            raise
    else:
        assert found == expected, path.read_bytes()


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=settings().max_examples // 2)  # since there are many writers
@given(problem=problems(PLAIN) | problems(PLAIN + AWKWARD))
def test_tables(tmp_path, name, problem):
    (G, labels), path = problem, tmp_path / name
    odd = name == "headless.csv" or not set(G) <= set(PLAIN)
    WRITERS[name](nx.to_pandas_edgelist(G), path)
    same_or_refused(lambda: edges_of(read_graph(path)), edges_of(G), path, odd)
    WRITERS[name](pd.DataFrame(labels.items(), columns=["node", "label"]), path)
    same_or_refused(
        lambda: read_labels(path, G), labels, path, odd or {*labels.values()} != {"red"}
    )


@pytest.mark.parametrize("write", [nx.write_edgelist, nx.write_weighted_edgelist])
@given(data=st.data(), delimiter=st.sampled_from(" ,\t"))
def test_networkx(tmp_path, write, data, delimiter):
    """It quotes nothing, so its files cannot hold names that would need quoting."""
    names = [name for name in PLAIN + AWKWARD if not set(name) & {delimiter, *'#"\t\n'}]
    (G, _), path = data.draw(problems(names)), tmp_path / "edges.txt"
    write(G, path, delimiter=delimiter)
    same_or_refused(lambda: edges_of(read_graph(path)), edges_of(G), path, may_refuse=True)
