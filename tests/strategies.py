import networkx as nx
from hypothesis import strategies as st


@st.composite
def graphs(draw, directed=None, decades=2, connected=False):
    n = draw(st.integers(2, 9))
    directed = draw(st.booleans()) if directed is None else directed
    G = nx.empty_graph(n, nx.DiGraph if directed else nx.Graph)
    node = st.integers(0, n - 1)
    weight = st.one_of(st.just(1.0), st.floats(-decades, decades).map(lambda x: 10**x))
    if connected:
        tree = [(i, draw(st.integers(0, i - 1)), draw(weight)) for i in range(1, n)]
        G.add_weighted_edges_from(tree)
    G.add_weighted_edges_from(draw(st.lists(st.tuples(node, node, weight), max_size=3 * n)))
    return G


@st.composite
def problems(draw, **options):
    G = draw(graphs(**options))
    labels = st.dictionaries(
        st.sampled_from(list(G)), st.sampled_from("abc"), min_size=1, max_size=4
    )
    return G, draw(labels)


alphas = st.floats(0.01, 0.999)
