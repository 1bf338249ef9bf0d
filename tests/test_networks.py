"""The user's own graph, from Python and from the command line."""

import csv
import io

import igraph
import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

import pecok_sbm as ps
from pecok_sbm.cli import main
from pecok_sbm.networks.files import read_network

KARATE = nx.karate_club_graph()
MATRIX = nx.to_numpy_array(KARATE, weight=None)


@parametrize_with_checks(
    [ps.PECOK(n_clusters=2, tol=1e-2)],
    expected_failed_checks=lambda _: {"check_clustering": "it passes features, not a matrix"},
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_every_kind_of_graph_gives_the_same_result():
    forms = [MATRIX.astype(kind) for kind in (bool, np.int8, np.uint8, np.float16)]
    forms += [kind(MATRIX) for kind in (np.matrix, sparse.coo_array, sparse.csc_matrix)]
    forms += [
        KARATE,
        nx.MultiDiGraph(KARATE),
        igraph.Graph(34, list(KARATE.edges)),
        MATRIX + np.eye(34),
    ]
    for form in forms:
        assert np.array_equal(
            ps.PECOK(2).fit_predict(form), ps.recover(MATRIX, 2, "pecok-dc").labels
        )
        assert ps.recover(form, 2).objective == ps.recover(MATRIX, 2).objective


def test_small_integers_do_not_overflow():
    graph, labels = ps.planted_partition(400, 2, 0.95, 0.3, seed=0)
    small = graph.astype(np.int8)
    assert ps.recover(small, 2).objective == ps.recover(graph, 2).objective
    assert ps.certify(small.toarray(), labels).tight


def test_the_default_handles_uneven_degrees_and_finds_k():
    clubs = [club for _, club in KARATE.nodes(data="club")]
    assert ps.misclassified(clubs, ps.PECOK().fit_predict(KARATE)) <= 1
    assert ps.misclassified(clubs, ps.PECOK(2, method="pecok").fit_predict(KARATE)) > 10


@pytest.mark.parametrize("K", [2, None])
def test_stray_components_take_no_community(K):
    strays = [nx.empty_graph(3), nx.path_graph(2), nx.complete_graph(3), nx.complete_graph(4)]
    labels = ps.PECOK(K).fit_predict(nx.disjoint_union_all([KARATE, *strays]))
    assert np.array_equal(labels[:34], ps.PECOK(2).fit_predict(KARATE)) and set(labels[34:]) == {-1}


@pytest.mark.parametrize("sizes", [(3, 3), (8, 8, 8, 8), (15, 45, 140), (4, 30)])
def test_components_that_are_the_communities(sizes):
    graph, truth = ps.sample(sizes, np.eye(len(sizes)) * (1 if min(sizes) < 10 else 0.6), seed=0)
    labels = ps.PECOK(len(sizes)).fit_predict(graph)
    assert labels.min() == 0 and ps.misclassified(truth, labels) == 0


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="graph.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return saved


def edges(path):
    network = read_network(path)
    return {frozenset(network.names[i] for i in arc) for arc in network.arcs}


@pytest.mark.parametrize(
    "text",
    [
        "A# B\nB 01\n01 1\n1 None\n",
        "source target\nA# B\nB 01\n01 1\n1 None",
        "\ufeff# a comment\r\n\r\nA#\tB\r\nB\t01\r\n% another\r\n01\t1\r\n1\tNone\r\n",
        "My graph\n\nSource;Target;Weight\nA#;B;0,5\nB;01;2\n;;\n01;1;3\n1;None;4\n",
        'My graph,,\nweight,from,to\n7,"A#",B\n7,B, 01\n7,01,1\n7,1,None\n',
        "  A#   B 0,5\nB\t01 1,5\n01 1 2,5 \n1 None 3,5\n",
        "A# B {'w': 1, 'x': 2}\nB 01 {}\n01 1 # why, though\n1 None {}\nB A# {}\n",
        "who,whom,times\nA#,B,1\nB,01,2\n01,1,3\n1,None,4\n",
    ],
)
def test_edge_lists_as_people_save_them(saved, text):
    pairs = [("A#", "B"), ("B", "01"), ("01", "1"), ("1", "None")]
    assert edges(saved(text)) == set(map(frozenset, pairs))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1 2\n2 3\n3 50\n", "1 2 3 50"),
        ("left right\n1 2\n2 3\n3 50\n", "1 2 3 50"),
        ("u v\nv w\n", "u v w"),
        ("node1 node2\nnode3 node4\n", "node1 node2 node3 node4"),
        ("New York,Boston\nBoston,Paris\n", "New York Boston Paris"),
    ],
)
def test_a_header_is_told_from_an_edge(saved, text, names):
    assert " ".join(read_network(saved(text)).names) == names


@pytest.mark.parametrize("suffix", ["gml", "GraphML", "mtx", "csv"])
@pytest.mark.parametrize("windows", [False, True])
def test_each_format_gives_the_same_communities(tmp_path, capsys, suffix, windows):
    from scipy.io import mmwrite

    graph, path = nx.relabel_nodes(KARATE, lambda i: str(i + 1)), tmp_path / f"karate.{suffix}"
    write = {
        "gml": nx.write_gml,
        "GraphML": nx.write_graphml,
        "mtx": lambda graph, path: mmwrite(path, nx.to_scipy_sparse_array(graph)),
        "csv": lambda graph, path: nx.write_edgelist(graph, path, delimiter=",", data=["weight"]),
    }
    write[suffix](graph, path)
    if windows:
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert main(["recover", str(path), "-k", "2"]) == 0
    found = {
        row["node"]: row["community"]
        for row in csv.DictReader(io.StringIO(capsys.readouterr().out))
    }
    assert len(found) == 34
    assert ps.misclassified([found[name] for name in graph], ps.PECOK(2).fit_predict(KARATE)) == 0


CLIQUES = "a b 9\nb a 9\na b 9\nb c 1\na c 1\nc c 1\nc d 1\nd e 1\ne =f(1) 1\nd =f(1) 1\nz z 1\n"


def test_the_summary_the_truth_and_the_plot(saved, tmp_path, caplog):
    truth = saved("node,group\ne,y\n=f(1),y\nd,y\nc,y\nb,x\na,x\n", "truth.csv")
    output, plot = tmp_path / "found.csv", tmp_path / "plot.png"
    arguments = [saved(CLIQUES), "-k", 2, "--truth", truth, "-o", output, "--plot", plot]
    assert main(["recover", *map(str, arguments)]) == 0
    assert output.read_text() == "node,community\na,0\nb,0\nc,0\nd,1\ne,1\n'=f(1),1\nz,\n"
    assert plot.read_bytes().startswith(b"\x89PNG")
    for phrase in (
        "7 nodes, 7 edges; reverse arcs merged: 1; repeats merged: 1; loops dropped: 2",
        "weights and other further columns were not used",
        "pecok-dc (the default",
        "sizes: 3, 3",
        "1 isolated",
        "[[1.    0.111]",
        "proved optimal for the program:",
        "misclassified: 1 of 6",
    ):
        assert phrase in caplog.text


def test_gml_with_the_quirks_of_old_files(saved, caplog):
    nodes = "".join(f'node [ id {i} label "A&M {i}" value {i // 3} ]\n' for i in range(6))
    arcs = [(0, 1), (0, 1), (1, 0), (1, 2), (0, 2), (2, 2), (2, 3), (3, 4), (4, 5), (3, 5)]
    text = "".join(f"edge [ source {a} target {b} ]\n" for a, b in arcs)
    path = saved(f'Creator "x"\ngraph [ directed 1\n{nodes}{text}]', "old.gml")
    assert read_network(path).names[0] == "A&M 0"
    assert main(["recover", str(path), "-k", "2", "--truth-attribute", "value"]) == 0
    assert "misclassified: 0 of 6" in caplog.text


@pytest.mark.parametrize(
    ("text", "name", "options", "message"),
    [
        ("", "g.txt", [], "empty"),
        ("\n", "g.gml", [], "empty"),
        ("source,target\n", "g.csv", [], "line 1: nothing follows"),
        ("a b\n\nc\n", "g.txt", [], "line 3: expected two names"),
        ("a b\nNew York Boston\n", "g.txt", [], "line 2: cannot tell"),
        (b"a b\n\xe9 c\n", "g.txt", [], "line 2: this is not UTF-8"),
        ("graph [\nnode [ id 1 ]\nnode [ id ] ]", "g.gml", [], "line 3"),
        ("<graphml>\n<graph>\n</graphml>", "g.graphml", [], "line 3"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 x\n", "g.mtx", [], "Line 3"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 2\n", "g.mtx", [], "square"),
        ("a b\n", "g.txt", ["-k", "3"], "not 3"),
        ("a b\n", "g.txt", ["--method", "genie"], "oracle"),
        ("a b\n", "g.txt", ["-o", "g.txt"], "would destroy"),
        ("a b\n", "g.txt", ["--truth-attribute", "club"], "no attribute 'club'"),
        ("1 2\n", "g.txt", ["--truth", "truth.txt"], "lacks 1 of them, such as '2'"),
        (
            "\n".join(f"{i} {i + 1}" for i in range(10_000)),
            "g.txt",
            [],
            "limit of 10,000 .* spectral-regularized",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_its_cause(
    saved, tmp_path, monkeypatch, capsys, text, name, options, message
):
    import re

    monkeypatch.chdir(tmp_path)
    saved("0 x\n1 y\n", "truth.txt")
    assert main(["recover", str(saved(text, name)), *options]) == 1
    printed = capsys.readouterr()
    assert printed.out == "" and re.search(message, printed.err)
