"""A witness leaves the study in a file, which we and a script of NumPy alone can check."""

import json
import runpy
import sys
from pathlib import Path

import in_process
import numpy as np
import pytest
from in_process import GRID, LINE

import pecok_sbm as ps
from pecok_sbm.cli import main
from pecok_sbm.study.witness_file import save_witness, verify_file

EXAMPLE = Path(__file__).parent.parent / "examples/check_witness.py"


lab = in_process.lab


def example_accepts(path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["check_witness.py", str(path)])
    with pytest.raises(SystemExit) as end:
        runpy.run_path(EXAMPLE)
    return end.value.code == 0


def rewrite(path, **changes):
    arrays = dict(np.load(path)) | changes
    with path.open("wb") as file:
        np.savez(file, **arrays)


def test_replay_saves_what_verify_checks(lab, capsys):
    lab.write("costs.py", "def cube(A): return (A @ A @ A).toarray()")
    cube = {"method": "sdp1", "label": "cube", "options": {"cost": "costs.py:cube"}}
    methods = ["pecok", "perry-wein", "pecok-adaptive", "cmm", cube]
    lab.run(GRID | {"methods": methods, "trials": 1}, LINE)
    trials = lab.trials().dropna(subset="tight").drop_duplicates(["regime", "method", "tight"])
    assert len(trials) >= 10
    for index, trial in enumerate(trials.itertuples()):
        assert main(["replay", "a", trial.id, "-o", f"witness-{index}"]) == 0
        assert "verified\nas stored" in capsys.readouterr().out
    Path("costs.py").unlink()
    for index, trial in enumerate(trials.itertuples()):
        assert main(["verify", f"witness-{index}"]) == 0
        assert f"tight: {trial.tight}" in capsys.readouterr().out


def test_replay_notices_a_false_record_and_explains_a_wrong_request(lab, capsys):
    lab.run(GRID)
    trials = lab.trials()
    spectral = trials.query("method == 'spectral' and recovered").id.iloc[0]
    assert main(["replay", "a", spectral, "-o", "file"]) == 1 == main(["replay", "a", "t0"])
    assert "has no witness" in capsys.readouterr().err and not Path("file").exists()
    for path in lab.files():
        path.write_text(path.read_text().replace("true", "false"))
    for each in (spectral, trials.query("tight").id.iloc[0]):
        lab.run(GRID)
        assert main(["replay", "a", each]) == 1 and "NOT as stored" in capsys.readouterr().out


def test_both_checkers_accept_true_witnesses_and_reject_false_ones(tmp_path, monkeypatch):
    path, kinds = tmp_path / "witness.npz", set()
    cells = [
        (60, 3, 0.47, 0.1),
        (61, 4, 0.6, 0.1),
        (12, 2, 0, 0),
        (10, 1, 0.5, 0.5),
        (19, 3, 1, 0.1),
    ]
    for cell, seed in [(x, seed) for x in cells for seed in range(8 if x[0] > 20 else 1)]:
        adjacency, labels = ps.planted_partition(*cell, seed=seed)
        verdict = ps.certify(adjacency, labels)
        kinds.add((type(verdict.witness).__name__, verdict.stage == "search"))
        save_witness(path, adjacency, labels, verdict, {})
        assert verify_file(path)[1] and example_accepts(path, monkeypatch)

        claim = json.loads(str(np.load(path)["claim"]))
        rewrite(path, claim=json.dumps(claim | {"tight": not verdict.tight}))
        assert not verify_file(path)[1] and not example_accepts(path, monkeypatch)
        if cell[1] > 1:  # the same witness, for a graph on which the opposite is true
            same = np.equal.outer(labels, labels)
            other = np.roll(same, (1, 1), (0, 1)) if verdict.tight else same
            save_witness(path, other.astype(float), labels, verdict, {})
            assert not verify_file(path)[1] and not example_accepts(path, monkeypatch)
    assert {name for name, _ in kinds} == {"Certificate", "Direction", "Rival", "OnlyPoint"}
    assert {("Certificate", True), ("Certificate", False)} <= kinds  # searched, and closed form


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_text("not an archive"),
        lambda path: path.write_bytes(path.read_bytes()[:-200]),
        lambda path: rewrite(path, labels=np.array([{}, {}])),  # it would need pickle
        lambda path: rewrite(path, labels=np.zeros(3, int)),
        lambda path: rewrite(path, claim="[]"),
        lambda path: rewrite(path, claim='{"format": 2}'),
    ],
)
def test_a_damaged_file_gets_a_message(tmp_path, capsys, damage):
    adjacency, labels = ps.planted_partition(20, 2, 0.9, 0.1, seed=0)
    save_witness(path := tmp_path / "w", adjacency, labels, ps.certify(adjacency, labels), {})
    damage(path)
    assert main(["verify", str(path)]) == 1 and "is not a witness file" in capsys.readouterr().err
