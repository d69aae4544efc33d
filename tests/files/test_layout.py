"""Files as people save them give the clean file's result, or a message that names the cause."""

import bz2
import gzip
import lzma

import pandas as pd
import pytest

from graphssl import InputError
from graphssl._utils import memory
from graphssl.files import Dialect, delimited, read_graph, read_labels, read_points
from graphssl.files.source import Source
from tests.files.samples import CLEAN, EDGES, EXPECTED, edges_of, european, headless


def quoted(text):
    return "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines())


SAVED = {
    "clean": str,
    "semicolons": european,
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", " | "),
    "mark": lambda text: "\ufeff" + text,
    "cr": lambda text: text.replace("\n", "\r"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "capitals": lambda text: text.partition("\n")[0].upper() + "\n" + headless(text),
    "comments": lambda text: '# by "me", today\n' + text.replace("\nNa", "\n% a, b\nNa") + "#end",
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n,,\n"),
    "title": lambda text: "My data, 2nd try\n\n" + text,
    "padded title": lambda text: european("My data,,\n,,\n" + text.replace("\n", ",\n")),
    "excel hint": lambda text: "sep=;\n" + european(text),
    "quoted": quoted,
    "spaces": lambda text: text.replace(",", ", ").replace("\n", " \n"),
    "index": lambda text: "".join(
        f"{i - 1 if i else ''},{s}\n" for i, s in enumerate(text.splitlines())
    ),
    "hashed header": lambda text: "#" + text,
}


@pytest.mark.parametrize("how", SAVED)
def test_tables_as_people_save_them(save, how):
    graph = read_graph(save(SAVED[how](CLEAN["edges"])))
    assert (graph.nodes, edges_of(graph)) == (["007", "Na", "1.0", "Zoë"], EXPECTED)
    labels = read_labels(save(SAVED[how](CLEAN["labels"])), graph)
    assert labels == {"007": "red", "1.0": "red", "Zoë": "blue"}
    X, nodes, labels = read_points(save(SAVED[how](CLEAN["points"])))
    assert X.tolist() == [[0.5, 1], [2.25, -3], [1000, 0.125]]
    assert (nodes, labels) == (["007", "Na", "Zoë"], {"007": "red", "Zoë": "blue"})


@pytest.mark.parametrize(
    "text",
    [
        headless(CLEAN["edges"]),
        "Friends\n" + headless(CLEAN["edges"]),
        european(headless(CLEAN["edges"])),
        european(headless(CLEAN["edges"])).replace(";", " "),
        "# Nodes: 4\n# FromNodeId\tToNodeId\n" + headless(CLEAN["edges"]).replace(",", "  "),
        "Weight,Target,Source\n" + "".join(f"{w},{v},{u}\n" for u, v, w in EDGES),
        "Project:,X\nDate:,2024-01-01\n" + CLEAN["edges"],
        CLEAN["edges"].replace("\nNa", "\n# a note\nsource,target,weight\nNa"),
        '"from" "to" "weight"\n'
        + "".join(f'"{k}" "{u}" "{v}" {w}\n' for k, (u, v, w) in enumerate(EDGES, 1)),
        "who,whom,Weight\n" + headless(CLEAN["edges"]),
        "".join(f"{u} {v} {{'kind': 'x', 'weight': {w}}}\n" for u, v, w in EDGES),
    ],
)
def test_edge_lists_of_other_shapes(save, text):
    assert edges_of(read_graph(save(text, "edges.txt"))) == EXPECTED


@pytest.mark.parametrize(
    "text", ["a,b\nb,c\nc,a\n10,11\n", "x,1,2\n1,2\n2,x\n3,4\n", "u,v\nv,w\nw,u\nw,x\n"]
)
def test_no_edge_is_taken_for_a_title(save, text):
    assert len(edges_of(read_graph(save(text)))) == 4


@pytest.mark.parametrize(
    "text", ["Ann Lee,Bo Li\nBo Li,Cy Wu\n", "1 | a\n2 | a\n", "Shop # 1,a\nShop # 2,a\n"]
)
def test_spaces_in_every_line_need_no_option(save, text):
    assert len(read_graph(save(text))) == 3


def test_excel_s_hint_further_down_makes_no_titles_of_the_rows_above(save):
    with pytest.raises(InputError, match="line 4: this edge lacks"):
        read_graph(save("sep=;\nsource;target\na;b\nsep=;\nb;c\nc;d\n"))


def test_a_dialect_settles_what_is_ambiguous(save):
    path = save("who;whom;n\nZoë;bo;1.234\n".encode("cp1252"))
    graph = read_graph(path, weight="n", dialect=Dialect(decimal=".", encoding="cp1252"))
    assert edges_of(graph) == {(frozenset(("Zoë", "bo")), 1.234)}


@pytest.mark.parametrize(
    ("text", "option", "dialect", "count"),
    [
        ("1  2\n2\t3\n3\t4\n4\t5\n", "--title-lines 1", {"title_lines": 1}, 3),
        ("ann bo\nbo,cy\ncy,ann\ncy,dee\n", "--title-lines 1", {"title_lines": 1}, 3),
        ("ann,bo\nsource,target\nbo,cy\ncy,ann\n", "--title-lines 1", {"title_lines": 1}, 2),
        ("source,target\nann,bo\n# 1 fan,bo\n", "--no-comments", {"comments": False}, 2),
        ("source,target\n1,2\n#2,3\n3,4\n", "--comments", {"comments": True}, 2),
        ("6 a|b\n7 a|b\n", "--delimiter", {"delimiter": " "}, 2),
        ("ann a,b\na,b cy\n", "--delimiter", {"delimiter": " "}, 2),
        ("ann,a;b\na;b,cy\n", "--delimiter", {"delimiter": ","}, 2),
        ("source,target\nb,NA\nc,NA\n", "line 2: .*--names exact", {"names": "exact"}, 2),
        ("source,target\na,b # new\nb,c\n", "end in a comment", {"names": "exact"}, 2),
        ("source,target\n1,2.0\n2,1.0\n", "--names merged", {"names": "merged"}, 1),
        ("source,target\n1,2.0\n2,1.0\n", "--names exact", {"names": "exact"}, 2),
    ],
)
def test_two_readings_are_refused_until_an_option_settles_it(save, text, option, dialect, count):
    with pytest.raises(InputError, match=option):
        read_graph(save(text))
    assert len(edges_of(read_graph(save(text), dialect=Dialect(**dialect)))) == count


def test_every_line_is_accounted_for(save):
    text = 'Friends\n\n# by me\nfrom,to\na,b\n,\n# a,b\n\nfrom,to\n"c\nd",a\nb,\n'
    with pytest.raises(InputError, match="line 12: this edge lacks"):
        read_graph(save(text))
    source = Source(save(text.removesuffix("b,\n")))
    assert read_graph(source).nodes == ["a", "b", "c\nd"]
    assert source.notes == [
        "2 rows, 1 title line, 3 empty lines, 2 comment lines, 2 header lines",
        "source in column 'from', target in column 'to'",
    ]


def test_a_hash_inside_a_cell_is_part_of_it(save):
    assert len(read_graph(save("source,target\nann,Shop # 1\nbo,Shop # 2\n"))) == 4
    assert read_labels(save("1,Shop # 1\n2,Shop # 2\n")) == {"1": "Shop # 1", "2": "Shop # 2"}
    assert len(read_graph(save("ann bo # a note\nbo cy\n"))) == 3


def test_a_cell_may_be_very_long(save):
    name = "x, " * 500_000 + "y"
    assert read_graph(save(f'source,target\na,"{name}"\n')).nodes == ["a", name]


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(save, suffix, module):
    parquet = pd.DataFrame(EDGES, columns=["source", "target", "weight"]).to_parquet()
    for name, data in ("a.csv", CLEAN["edges"].encode()), ("a.parquet", parquet):
        assert edges_of(read_graph(save(module.compress(data), f"{name}.{suffix}"))) == EXPECTED


def test_what_would_not_fit_is_refused_as_it_is_unpacked(save, monkeypatch):
    monkeypatch.setattr(memory, "_free_host_bytes", lambda: 2**27)
    path = save(gzip.compress(b"1,2\n" * 2**20) * 1000, "a.csv.gz")
    with pytest.raises(InputError, match=r"would need 0\.2 GB"):
        read_graph(path)


def test_an_encoding_does_not_garble_a_file_in_utf_8(save):
    with pytest.raises(InputError, match=r"it is UTF-8, not cp1252.*--other-encoding"):
        read_labels(save("1,Zoë\n"), dialect=Dialect(encoding="cp1252"))


def test_a_workbook_is_read_as_its_csv(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    for row in ["My friends"], [], ["From", "To", "Weight"], *EDGES:
        book.active.append(row)
    book.create_sheet("labels")
    book.save(path := tmp_path / "book.xlsx")
    assert edges_of(read_graph(path)) == EXPECTED
    for row in ["id", "class"], ["007", 1.0], [8.0, "blue"]:
        book["labels"].append(row)
    book.save(path)
    with pytest.raises(InputError, match=r"book.xlsx#NAME: 'Sheet', 'labels'"):
        read_graph(path)
    assert read_labels(f"{path}#labels") == {"007": "1", "8": "blue"}


def test_a_sheet_may_start_in_any_cell(tmp_path):
    pytest.importorskip("openpyxl")
    pd.DataFrame(EDGES).to_excel(
        tmp_path / "a.xlsx", index=False, header=False, startrow=2, startcol=1
    )
    assert edges_of(read_graph(tmp_path / "a.xlsx")) == EXPECTED


def test_a_decimal_mark_does_not_change_a_sheet_s_numbers(tmp_path):
    pytest.importorskip("openpyxl")
    pd.DataFrame({"x": [1.234, "2,5"]}).to_excel(path := tmp_path / "a.xlsx", index=False)
    assert read_points(path, dialect=Dialect(decimal=",")).X.tolist() == [[1.234], [2.5]]


@pytest.mark.parametrize("suffix", ["xls", "graphml", "jsonl", "npy"])
def test_a_format_that_is_no_table_is_named_as_the_cause(save, suffix):
    with pytest.raises(InputError, match="a table is needed here"):
        read_labels(save(b"\xd0\xcf\x11\xe0", f"a.{suffix}"))


ODD_LINES = [
    "",
    "7{0}8{0}",
    "{0}",
    ";{0}|",
    "7{0}{0}8",
    " 7 {0} é ",
    "7",
    "7{0}8{0}9{0}1",
    "# 1",
    '"7"{0}8',
]


@pytest.mark.parametrize("delimiter", [",", "\t", " ", ";"])
@pytest.mark.parametrize("odd", ["7{0}8", "\ufeff7{0}8", *ODD_LINES])
def test_a_file_means_the_same_whether_or_not_it_is_tidied(save, delimiter, odd):
    lines = [f"{k}{delimiter}{k + 1}" for k in range(100)]
    lines[80] = lines[90] = odd.format(delimiter)

    def read(end):
        try:
            graph = read_graph(save("A title\n\n" + "\n".join(lines) + end))
        except InputError as error:
            return str(error)
        return graph.nodes, graph.weights.toarray().tolist()

    assert read("\n") == read("\n# a comment, which has to be tidied away\n")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\n\n"])
def test_a_plain_file_is_not_tidied(save, monkeypatch, end):
    """Otherwise the test above would compare one way with itself."""
    monkeypatch.delattr(delimited, "_tidied")
    assert len(read_graph(save(f"# SNAP\n1 2\n2 3{end}"))) == 3
