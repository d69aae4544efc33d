"""Tables of numbers, categories, dates, text and gaps, as points and as features."""

import pickle
from datetime import date, time
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest
from scipy import sparse
from sklearn.model_selection import cross_val_score

import graphssl
from benchmarks import inputs
from graphssl import InputError, NodeFeatures, classify, from_points
from graphssl.sklearn import GraphClassifier

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
N = 120
Y = np.arange(N) % 2
FEW = {row: Y[row] for row in range(10)}
FORMS = [lambda table: table, pl.from_pandas, pa.Table.from_pandas]


def shoppers():
    rng = np.random.default_rng(0)
    goods = np.array([["saw", "nail", "drill", "plank"], ["tea", "cake", "jam", "milk"]])
    table = pd.DataFrame(
        {
            "CustomerId": rng.permutation(N) + 1000,
            "email": [f"{k}@example.org" for k in range(N)],
            "spent": 1000 * rng.normal(3 * Y),
            "town": np.where(rng.random(N) < 0.3, "Ely", np.array(["St Ives", "Hull"])[Y]),
            "member": pd.array(rng.random(N) < 0.5, "boolean"),
            "joined": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(900, size=N), "D"),
            "basket": [" ".join(rng.choice(goods[y], 5)) for y in Y],
            "fax": np.nan,
        }
    )
    table.loc[20:22, ["spent", "town", "member", "joined"]] = None
    table.loc[23, "basket"] = None
    return table


TABLE = shoppers()


@pytest.mark.parametrize("form", FORMS)
def test_the_report_says_how_each_column_was_taken(form):
    result = classify(from_points(form(TABLE)), FEW)
    assert result.report.columns == {
        "CustomerId": "left out as an id",
        "email": "left out as an id",
        "spent": "number, 3 missing",
        "town": "category of 3 values, 3 missing",
        "member": "boolean, 3 missing",
        "joined": "date, 3 missing",
        "basket": "text of 8 words, 1 missing",
        "fax": "left out as empty",
    }
    assert "'CustomerId', 'email' (left out as an id)" in str(result.report)
    assert np.mean(result.columns == Y) > 0.95
    np.testing.assert_allclose(result.graph.points.matrix, from_points(TABLE).points.matrix)


@pytest.mark.parametrize(
    ("cells", "taken"),
    [
        (["1.5", "2", "?", "4"], "number, 1 missing"),
        ([Decimal(1), Decimal(2), None, Decimal(5)], "number, 1 missing"),
        ([1, 2.5, None, "NA"], "number, 2 missing"),
        (["01", "02", "01", "03"], "category of 3 values"),
        (pd.Categorical([1, 2, 1, None]), "category of 2 values, 1 missing"),
        (["red", "red ", " ", 7], "category of 2 values, 1 missing"),
        ([True, np.nan, False, True], "boolean, 1 missing"),
        (["2020-01-31", "2021-02-01 10:00", "", "2019-01-01"], "date, 1 missing"),
        ([date(2020, 1, k) for k in (1, 2, 4, 8)], "date"),
        ([time(k) for k in (1, 2, 4, 8)], "date"),
        (pd.date_range("2020", periods=4, tz="Europe/Paris"), "date"),
        (pd.to_timedelta([1, 2, 4, 8], "h"), "date"),
        ([["a", "b"], ["b", "c"], [], ["a", "c"]], "text of 3 words, 1 missing"),
    ],
)
def test_cells_as_people_store_them(cells, taken):
    table = pd.DataFrame({"x": [0, 1, 2, 3], "other": cells})
    result = classify(from_points(table), {0: "a", 3: "b"})
    assert result.report.columns["other"] == taken
    for row in range(4):
        new = result.graph.fitted.read(table[row : row + 1])[0]
        np.testing.assert_allclose(new[0], result.graph.points.scaled[row])


def test_no_unit_and_no_order_of_the_rows_matters():
    other = TABLE.assign(spent=TABLE.spent / 1e6 + 5).sample(frac=1, random_state=0)
    assert classify(from_points(other), FEW).labels == classify(from_points(TABLE), FEW).labels


@pytest.mark.parametrize("form", FORMS)
def test_new_points_are_encoded_alike(form):
    result = pickle.loads(pickle.dumps(classify(from_points(TABLE[:100]), FEW)))
    new = TABLE[100:].drop(columns=["email", "fax"]).iloc[:, ::-1].reset_index(drop=True)
    new = new.assign(town="Rye", member=None, basket=new.basket + " kite")
    assert result.predict(form(new)).columns.tolist() == Y[100:].tolist()
    with pytest.raises(InputError, match="differ in columns: 'spent'"):
        result.predict(form(new.drop(columns="spent")))
    with pytest.raises(InputError, match="'spent' was fitted as a number"):
        result.predict(form(new.assign(spent="a lot")))
    with pytest.raises(InputError, match="must be a table"):
        result.predict(np.ones((2, 8)))


def test_a_gap_is_filled_from_its_row_even_if_the_fitted_table_had_none():
    x = np.linspace(0, 1, 200)
    table = pd.DataFrame({"x": x, "y": 10 * x + np.sin(99 * x) / 10})
    result = classify(from_points(table), {0: "low", 199: "high"})
    new = pd.DataFrame({"x": [0.1, None], "y": [None, 9]})
    assert list(result.predict(new).labels.values()) == ["low", "high"]
    table.loc[20, "y"] = np.nan
    assert from_points(table).points.matrix[20, 1] == pytest.approx(1, abs=0.4)


@pytest.mark.parametrize("form", FORMS)
def test_a_table_of_plain_numbers_is_its_matrix(form):
    X = np.random.default_rng(0).normal(size=(50, 3)) * [1, 10, 100]
    graph = from_points(form(pd.DataFrame(X, columns=[*"xyz"])))
    assert (graph.weights != from_points(X).weights).nnz == 0
    assert "columns:" not in str(classify(graph, {0: "a", 1: "b"}).report)


def test_thousands_of_categories_stay_sparse():
    table = pd.DataFrame({"x": np.arange(2000.0), "shop_id": np.arange(2000) // 2})
    assert sparse.issparse(NodeFeatures.of(table, range(2000), None).matrix)


@pytest.mark.parametrize("form", [list, pd.Series, pl.Series, lambda texts: pl.DataFrame([texts])])
def test_texts_alone(form):
    texts = TABLE.basket.fillna("").tolist()
    result = classify(from_points(form(texts)), FEW)
    assert result.predict(form(["jam and tea", "a drill"])).columns.tolist() == [1, 0]
    expected = NodeFeatures.of(dict(enumerate(texts)), range(N), None).matrix
    assert (NodeFeatures.of(form(texts), range(N), None).matrix != expected).nnz == 0


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.assign(spent=np.inf), "inf in row 0, column 'spent'"),
        (pd.DataFrame({"x": [1, -np.inf]}, ["a", "b"]), "-inf in row 'b', column 'x'"),
        (TABLE[["CustomerId", "fax"]], "no column of features: 'CustomerId' is left out as an id"),
        (TABLE.assign(vector=[[1.0, 2.0]] * N), "'vector' holds .* a column of its own"),
        (TABLE[:0], "needs a row"),
        (pl.from_pandas(TABLE).lazy(), "collect"),
    ],
)
def test_tables_that_cannot_be_used(table, message):
    with pytest.raises(InputError, match=message):
        from_points(table)


@pytest.mark.parametrize("form", FORMS)
def test_the_estimator_takes_a_table(form):
    given = np.where(np.arange(100) < 10, Y[:100], -1)
    model = GraphClassifier().fit(form(TABLE[:100]), given)
    assert model.score(form(TABLE[100:].reset_index(drop=True)), Y[100:]) == 1
    assert model.feature_names_in_.tolist() == list(TABLE)


def test_the_estimator_goes_by_position_and_refuses_nan_in_an_array():
    assert cross_val_score(GraphClassifier(), TABLE.set_axis(Y), Y, cv=2).min() > 0.95
    with pytest.raises(InputError, match="nan in row 1, column 0"):
        GraphClassifier().fit([[0.0], [np.nan]], [0, 1])


@pytest.mark.parametrize("rule", ["auto", "logistic"])
@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_features(form, rule):
    result = classify(nx.empty_graph(N), FEW, features=form(TABLE), rule=rule)
    assert np.mean(result.columns == Y) > 0.9
    assert result.report.columns["joined"] == "date, 3 missing"


def test_a_table_with_no_index_goes_by_its_column_of_nodes():
    G = nx.empty_graph(range(1000, 1000 + N))
    indexed = NodeFeatures.of(TABLE.set_index("CustomerId"), list(G), G)
    keyed = NodeFeatures.of(pl.from_pandas(TABLE), list(G), G)
    np.testing.assert_allclose(keyed.matrix, indexed.matrix)


@pytest.mark.parametrize(
    "features",
    [
        TABLE,
        TABLE.basket,
        pd.Series(pd.to_datetime(400 * Y + np.arange(N), unit="D")),
        TABLE.spent.fillna(1000 * 3 * pd.Series(Y)),
        {row: [Y[row] + 10, np.sin(row)] for row in range(N)},
        {row: sparse.csr_array(np.eye(9)[[Y[row]]]) for row in range(N)},
    ],
)
def test_papers_have_features_and_their_authors_none(features):
    G = nx.Graph((f"author of {paper}", paper) for paper in range(N))
    G.add_node("nobody")
    result = classify(G, FEW, features=features)
    assert np.mean([result.labels[paper] == Y[paper] for paper in range(N)]) > 0.85
    read = NodeFeatures.of(features, list(G), G)
    assert not read.described[::2].any()
    assert abs(read.scaled[::2]).sum() == 0
    assert "nobody" in result.unreached


def test_features_that_only_seem_to_be_for_some_nodes_are_refused():
    G = nx.path_graph(range(1, N + 1))
    with pytest.raises(InputError, match="set_index"):
        classify(G, {1: "a"}, features=TABLE)
    with pytest.raises(InputError, match=r"'id' of the features holds nodes.*set_index"):
        classify(nx.path_graph(9), {1: "a"}, features=pd.DataFrame({"id": [7, 2], "x": [1, 2]}))
    with pytest.raises(InputError, match=r"Nor has any other.*of type str"):
        classify(G, {1: "a"}, features={"1": [1.0], "2": [2.0]})
    with pytest.raises(InputError, match="a weighting needs every node's"):
        graphssl.from_networkx(G, weighting="cosine", features={1: [1.0]})


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv, pa.csv.read_csv])
def test_penguins_as_published(data, read):
    table = pa.table(read(data.parent / "suite" / "files" / "penguins.csv"))
    y = np.unique(table["species"].to_pylist(), return_inverse=True)[1]
    graph, right = from_points(table.drop_columns("species")), []
    for seed in range(10):
        rows = inputs.per_class(y, 5, seed)
        found = classify(graph, inputs.only(y, rows), unlabeled=-1).columns
        right.append(np.delete(found == y, rows).mean())
    assert np.mean(right) > 0.95
