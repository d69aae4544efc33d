"""Graph files as other programs write them are read whole, or refused with the cause."""

import json

import networkx as nx
import numpy as np
import pytest
from scipy import io, sparse

from graphssl import FileWarning, InputError, classify, from_networkx
from graphssl._utils import memory
from graphssl.cli import main
from graphssl.files import Dialect, read_graph


@pytest.fixture
def read(tmp_path):
    def read(suffix, text, **options):
        (path := tmp_path / f"graph.{suffix}").write_text(text, "utf-8")
        return read_graph(path, **options)

    return read


def weights(G):
    """By the two ends' names, joined."""
    graph = from_networkx(G) if isinstance(G, nx.Graph) else G
    edges = graph.to_networkx().edges(data="weight")
    return {(u + v if graph.directed else "".join(sorted([u, v]))): w for u, v, w in edges}


def graphml(body, keys="", default="undirected"):
    return (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" '
        f'xmlns:y="http://www.yworks.com/xml/graphml">{keys}'
        f'<graph edgedefault="{default}">{body}</graph></graphml>'
    )


def gexf(edges, nodes=None, head="", namespace="http://www.gexf.net/1.3", default="undirected"):
    return (
        f'<gexf xmlns="{namespace}" xmlns:viz="{namespace}/viz">'
        f'<graph defaultedgetype="{default}">{head}'
        f"<nodes>{nodes or ABC}</nodes><edges>{edges}</edges></graph></gexf>"
    )


def node_link(ids, links, **fields):
    links = [{"source": u, "target": v} for u, v in links]
    return json.dumps({"nodes": [{"id": node} for node in ids], "links": links} | fields)


def market(kind, body):
    return f"%%MatrixMarket matrix {kind}\n% a comment\n{body}"


ABC = '<node id="a"/><node id="b"/><node id="c"/>'
AB = '<edge id="e" source="a" target="b"/>'
BC = '<edge source="b" target="c" {}>{}</edge>'
WEIGHT = '<key id="w" attr.name="{}" attr.type="{}" {}><default>2</default></key>'
PAJEK = '*Network n\n% a comment\n*Vertices 3\n1 "a"\n2 b\n3 "c" 0.1 0.2 0.5 ic Red\n'
GML = 'graph [ node [ id 0 label "a" ] node [ id 1 label "b" ] {} ]'

READ = [
    ("graphml", graphml(ABC + 3 * AB), {"ab": 3}),
    ("graphml", graphml(ABC + AB, WEIGHT.format("weight", "double", 'for="all"')), {"ab": 2}),
    ("graphml", graphml(ABC + AB, WEIGHT.format("Weight", "string", "")), {"ab": 2}),
    ("graphml", graphml(ABC + AB, WEIGHT.format("weight", "int", 'for="node"')), {"ab": 1}),
    (
        "graphml",
        graphml(ABC + BC.format("", '<data key="weight">2.5</data>'), '<key id="weight"/>'),
        {"bc": 2.5},
    ),
    (
        "graphml",
        graphml(
            f'<node id="a"><port name="p"/><graph><node id="b"/><node id="c"/>{BC.format("", "")}'
            f"</graph></node>{AB}"
        ),
        {"ab": 1, "bc": 1},
    ),
    ("graphml", graphml(ABC + AB + BC.format('directed="true"', "")), {"ab": 1, "bc": 1}),
    ("graphml", f"<graphml><graph>{ABC}{AB}</graph></graphml>", {"ab": 1}),
    *(
        ("gexf", gexf(2 * AB + BC.format('weight="0.5"', ""), namespace=name), {"ab": 2, "bc": 0.5})
        for name in ("http://www.gexf.net/1.3", "http://gexf.net/1.3", "http://gexf.net/1.2")
    ),
    ("gexf", gexf(AB + BC.format('type="mutual"', "")), {"ab": 1, "bc": 1}),
    (
        "gexf",
        gexf(
            AB,
            '<node id="a"><nodes><node id="b"/><node id="c"/></nodes>'
            f"<edges>{BC.format('', '')}</edges></node>",
        ),
        {"ab": 1, "bc": 1},
    ),
    ("gexf", gexf('<edge source="1" target="2"/>', '<node id="1.0"/><node id="2"/>'), {"1.02": 1}),
    ("gml", GML.format("edge [ source 0 target 1 weight 1e-05 ]"), {"ab": 1e-5}),
    ("gml", GML.format("edge [ source 0 target 1 weight 2E+3 x NaN ]"), {"ab": 2000}),
    (
        "gml",
        'Creator "graph [ 1e5" '
        + GML.format("multigraph 0 " + 2 * 'edge [ source 0 target 1 note "two\n\nlines" ] '),
        {"ab": 2},
    ),
    ("net", PAJEK + "*Arcs\n1 2 2\n*Edges\n2 3\n", {"ab": 2, "bc": 1}),
    ("net", PAJEK + '*Edges :1 "likes"\n1 2 2 c Blue\n*Edges :2 "knows"\n1 2\n', {"ab": 3}),
    ("net", PAJEK + "*Edgeslist\n1 2 3\n2 3\n", {"ab": 1, "ac": 1, "bc": 1}),
    ("net", PAJEK + "*Arcslist\n3 1 2\n*Edges\n", {"ca": 1, "cb": 1}),
    ("net", PAJEK + "*Matrix\n0 0.5 0\n0.5 0 2\n0 2 0\n", {"ab": 0.5, "bc": 2}),
    ("net", PAJEK + "*Matrix\n0 0 0\n1.5 0 0\n0 0 0\n", {"ba": 1.5}),
    ("net", "*Vertices 3 1\n*Matrix\n4 5\n", {"12": 4, "13": 5}),
    ("net", "*vertices 2\n0 O'Brien 0.0 0.0 ellipse\n1 a\\b\n*edges\n0 1 1.0", {"O'Briena\\b": 1}),
    ("net", '*Vertices 3\n2 "a &#34;b&#34;"\n*Edges\n2 3\n', {'3a "b"': 1}),
    ("net", '*Vertices 2\n1 "a\\" \\\\"\n2 "c:\\"\n*Edges\n1 2\n', {'a" \\c:\\': 1}),
    ("net", '*Vertices 2\n1 "" 0.1 0.2\n2 " "\n*Edges\n1 2\n', {"12": 1}),
    ("json", node_link("abc", [(0, 2), (0, 2)]), {"ac": 2}),
    ("json", node_link([1, 2, 3], [(0, 2)]), {"13": 1}),
    ("json", node_link([2, 0, 1], [(0, 2)]), {"02": 1}),
    ("json", node_link(["10", "20"], [(20, 10)], directed=True), {"2010": 1}),
    ("json", node_link([[0, [1]], "a"], [([0, [1]], "a")]), {"(0, (1,))a": 1}),
    (
        "json",
        '{"nodes": [{"name": "a"}, {"name": "b"}], '
        '"edges": [{"source": "a", "target": "b", "weight": "3"}]}',
        {"01": 3},
    ),
    ("sif", "1 pp 2 3\n1 pp 2\n1 pd 2\n4\n", {"12": 2, "13": 1}),
    ("sif", "a b\tbinds to\tc\td\t\r\n", {"a bc": 1, "a bd": 1}),
    ("adjlist", "#-c\n# GMT Mon\n# \n1 2 3\n2 3\n3\n", {"12": 1, "13": 1, "23": 1}),
    ("sif", "Source\tInteraction\tTarget\na\tpp\tb\n", {"ab": 1}),
    ("adjlist", "1 2 3\n2 1\n\n3 1\n", {"12": 1, "13": 1}),
    ("adjlist", "1, 2, 2\n2,,\n", {"12": 2}),
    ("mtx", market("coordinate real general", "2 2 1\n1 2 1.5D+03\n"), {"12": 1500}),
    ("mtx", market("coordinate integer symmetric", "2 2 1\n\n 2\t1  3.0 "), {"12": 3}),
    ("mtx", market("array real symmetric", "2 2\n0\n.5\n0\n"), {"12": 0.5}),
]


@pytest.mark.parametrize(("suffix", "text", "expected"), READ)
def test_every_edge_is_read(read, suffix, text, expected):
    assert weights(read(suffix, text)) == expected


REFUSED = [
    ("graphml", graphml(ABC + "</graph><graph>"), "one graph, and holds 2"),
    ("graphml", graphml(ABC + '<node id="d"><graph><hyperedge/></graph></node>'), "hyperedges"),
    ("graphml", graphml(ABC + ABC), "several nodes have the id 'a'"),
    ("gexf", gexf('<edge source="a" target="x"/>'), "edges end at 'x'"),
    ("net", PAJEK + "*Edges\n1 2 heavy\n", "line 8: '1 2 heavy' is not"),
    ("net", PAJEK + "*Edges\n1\n", "line 8: '1' is not"),
    ("net", PAJEK + "*Edges\n1 4\n", "edges end at '4'"),
    ("net", PAJEK + "*Matrix\n0 1 0\n", "3 rows of 3 numbers"),
    ("net", PAJEK + "*Edges\n1 2\n*Partition\n", "line 9: .*not '.Partition'"),
    ("net", PAJEK + "4 d\n*Edges\n", "not the 3 that"),
    ("net", "*Vertices 1\n1 New York\n*Edges\n", "line 2: .* quotes"),
    ("net", "*Vertices 2\n1 a\n2 a\n*Edges\n", "named 'a'. Give --node-column"),
    ("net", "*Vertices 9000000000\n*Edges\n", "GB of memory"),
    ("json", node_link(["1", "2", "3"], [(1, 2)]), "ids or positions"),
    ("json", node_link("ab", [(0, 2)]), "edges end at 0, 2"),
    ("json", node_link([1, "1"], []), "named '1'"),
    ("json", node_link(["a", np.nan], []), "NaN"),
    ("json", '{"elements": {"nodes": []}}', "needs lists of objects"),
    ("json", '{"nodes": ["a"], "links": []}', "needs lists of objects"),
    ("sif", "a pp b\nb c\n", "line 2: a row needs"),
    ("sif", "a\tpp\tb\nb pp c\n", "line 2: a row needs"),
    ("sif", "a,pp,b\n", "--delimiter"),
    ("sif", "1 pp 2.0\n2 pp 3\n", "'2' and '2.0' may be the same"),
    ("adjlist", "1\t2 3\n", "--delimiter"),
    ("adjlist", "1: 2 3\n", "line 1: a row may hold only"),
    ("adjlist", "a 1\nb {'weight': 2}\nb 0\n", "line 2: a row may hold only"),
    ("adjlist", "b NA\nc NA\n", "'NA' may mean no node.*--names exact"),
    ("graphml", graphml(ABC + '<node id="nan"/>'), "'nan' may mean no node"),
    ("npy.gz", "", "Unpack it"),
    ("adjlist", "a b\n#python a\n", "line 2: # may be"),
    ("mtx", market("coordinate real general", "2 2 1\n1 2 1,5\n"), "line 4: '1 2 1,5'"),
    ("mtx", market("coordinate real general", "2 2 1\n1 2.0 4\n"), "line 4"),
    ("mtx", market("coordinate integer general", "2 2 2\n2 1 1\n1 2 0.5\n"), "line 5: .*integer"),
    ("mtx", market("coordinate pattern general", "2 2 1\n1 2 4\n"), "line 4: .*pattern"),
    ("mtx", market("coordinate real symmetric", "2 2 2\n1 2 4\n2 1 4\n"), "both triangles"),
    ("mtx", market("array real symmetric", "2 2\n0\n1\n"), "ends before"),
    ("mtx", market("coordinate real general", "9000000000 9000000000 1\n1 1 1\n"), "GB of memory"),
]


@pytest.mark.parametrize(("suffix", "text", "message"), REFUSED)
def test_a_bad_or_ambiguous_file_names_the_cause(read, suffix, text, message):
    with pytest.raises(InputError, match=f"graph.{suffix}.*{message}"):
        read(suffix, text)


def test_options_settle_what_a_list_cannot_say(read):
    assert weights(read("adjlist", "b a\n", directed=True)) == {"ba": 1}
    assert weights(read("adjlist", "a b\tc\n", dialect=Dialect(delimiter="\t"))) == {"a bc": 1}
    assert weights(read("sif", "a pp nan\n", dialect=Dialect(names="exact"))) == {"anan": 1}
    merged = read("sif", "1 pp 2.0\n2 pd 3\n", dialect=Dialect(names="merged"))
    assert list(merged.edges(data="interaction")) == [("1", "2", "pp"), ("2", "3", "pd")]
    with pytest.raises(InputError, match="says itself whether it is directed"):
        read("graphml", graphml(ABC + AB), directed=True)


def test_a_graph_is_directed_if_all_its_edges_are(read):
    assert read("gexf", gexf(BC.format('type="directed"', ""))).is_directed()
    assert not read(
        "gexf", gexf(AB + BC.format('type="undirected"', ""), default="directed")
    ).is_directed()
    assert read("graphml", graphml(ABC + AB, default="directed")).is_directed()


def labels_of(G):
    return nx.get_node_attributes(G, "label")


def test_gexf_s_filler_is_no_label(tmp_path):
    G = nx.path_graph(200)
    nx.set_node_attributes(G, {v: "ab"[v // 100] for v in range(0, 200, 8)}, "label")
    nx.write_gexf(G, path := tmp_path / "a.gexf")
    assert labels_of(read_graph(path)) == {str(v): c for v, c in labels_of(G).items()}
    assert classify(read_graph(path)).classes == ["a", "b"]


def test_gexf_values_need_not_be_of_the_declared_type(read):
    """Before its version 3.7, NetworkX declared the type of the first value."""
    key = '<attribute id="0" title="mixed" type="boolean"/>'
    node = '<node id="{}"><attvalues><attvalue for="0" value="{}"/></attvalues></node>'
    nodes = "".join(map(node.format, "abcd", ["true", "2.5", "x", "3"], strict=True))
    G = read("gexf", gexf(AB, nodes, f'<attributes class="node">{key}</attributes>'))
    assert [value for _, value in G.nodes(data="mixed")] == [True, 2.5, "x", 3]


def test_gexf_classes_that_are_named_like_nodes(tmp_path):
    G = nx.path_graph(5)
    nx.set_node_attributes(G, {2: 0, 3: 1}, "label")
    nx.write_gexf(G, path := tmp_path / "a.gexf")
    with pytest.warns(FileWarning, match="'0', '1' are read as unlabelled"):
        assert labels_of(read_graph(path)) == {"2": "0", "3": "1"}
    nx.set_node_attributes(G, {0: 0, 1: 1, 4: 0}, "label")
    nx.write_gexf(G, path)
    assert list(labels_of(read_graph(path)).values()) == list("01010")


def test_a_declared_label_is_not_mixed_with_captions(read):
    head = '<attributes class="node"><attribute id="0" title="label" type="short"/></attributes>'
    nodes = (
        '<node id="a" label="Ann"><attvalues><attvalue for="0" value="3"/></attvalues></node>'
        '<node id="b" label="Bo"><viz:color hex="#ff0001"/></node>'
    )
    G = read("gexf", gexf(AB, nodes, head))
    assert labels_of(G) == {"a": 3}
    assert G.nodes["b"]["viz"]["color"] == {"r": 255, "g": 0, "b": 1, "a": 1}
    keys = YED + '<key id="c" for="node" attr.name="label"><default/></key>'
    nodes = yed_node("a", "Ann", '<data key="c">red</data>') + yed_node("b", "Bo")
    assert labels_of(read("graphml", graphml(nodes, keys))) == {"a": "red"}


YED = '<key id="g" for="node" yfiles.type="nodegraphics"/>'


def yed_node(node, caption, data=""):
    shape = f"<y:ShapeNode><y:NodeLabel>{caption}</y:NodeLabel></y:ShapeNode>"
    return f'<node id="{node}">{data}<data key="g">{shape}</data></node>'


DRAWN = graphml(yed_node("a", "Ann") + yed_node("b", "Bo") + '<node id="c"/>' + AB, YED)


def test_an_attribute_names_the_nodes(read):
    G = read("graphml", DRAWN, node_column="label", nodes=["Bo", "Di"])
    assert dict(G.nodes(data="id")) == {"Ann": "a", "Bo": "b", "c": None, "Di": None}
    assert weights(G) == {"AnnBo": 1}
    assert list(read("gml", GML.format(""), node_column="id")) == ["0", "1"]
    with pytest.raises(InputError, match=r"no node has the attribute 'name'.*'label'"):
        read("graphml", DRAWN, node_column="name")
    with pytest.raises(InputError, match=r"lacks the nodes 'Ann', 'Bo'.*--node-column label"):
        read("graphml", DRAWN, nodes=["Ann", "Bo"])


def test_matrices(tmp_path):
    W = nx.to_scipy_sparse_array(nx.path_graph(4))
    sparse.save_npz(tmp_path / "a.npz", W)
    np.save(tmp_path / "a.npy", W.toarray())
    np.savez(tmp_path / "b.npz", edges=[[0, 1], [1, 2], [2, 3]], y=[0])
    io.mmwrite(tmp_path / "a.mtx", W)
    for path in tmp_path.iterdir():
        graph = read_graph(path)
        assert graph.nodes == list("1234" if path.suffix == ".mtx" else "0123")
        assert (graph.weights != W).nnz == 0


def test_nothing_is_unpickled(tmp_path):
    np.savez(tmp_path / "a.npz", edges=np.array([print], object))
    with pytest.raises(InputError, match="allow_pickle"):
        read_graph(tmp_path / "a.npz")


def test_the_command_names_the_attributes_that_it_could_use(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    G = nx.path_graph(["n0", "n1", "n2"])
    nx.set_node_attributes(G, dict(zip(G, "xyz", strict=True)), "shared name")
    nx.set_edge_attributes(G, 3, "value")
    nx.write_graphml(G, "a.graphml")
    (tmp_path / "labels.csv").write_text("node,label\nx,red\nz,blue\n")
    line = ["classify", "a.graphml", "--labels", "labels.csv"]
    assert main(line) == 1
    assert "--node-column 'shared name'" in capsys.readouterr().err
    assert main([*line, "--node-column", "shared name"]) == 0
    out, err = capsys.readouterr()
    assert out.splitlines()[1::2] == ["x,red,1", "z,blue,1"]
    assert "every edge weighs 1, and --weight could name 'value'" in err


@pytest.mark.parametrize(
    ("suffix", "top", "row"),
    [("adjlist", "", "1" + " 2" * 99), ("net", "*Vertices 2\n*Edges\n", "1 2 " + "c x " * 49)],
)
def test_the_memory_check_counts_words_before_they_are_read(read, monkeypatch, suffix, top, row):
    monkeypatch.setattr(memory, "ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "_free_host_bytes", lambda: 650_000)
    with pytest.raises(InputError, match="GB of memory"):
        read(suffix, top + f"{row}\n" * 10)
