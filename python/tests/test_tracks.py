import urllib.request
from pathlib import Path

import numpy as np
import pytest

import evocrowd as ec

PLAN = "POLYGON ((-6 0, 8 0, 8 3, -6 3, -6 0))"


def test_a_file_is_read_with_its_rate_and_unit():
    Path("b.csv").write_text("id,frame,x,y\nann,0,0,100\nann,1,5,100\n")
    tracks = ec.read_tracks("b.csv", fps=25, unit="cm")
    assert (tracks.ids, tracks.fps, len(tracks)) == (["ann"], 25, 1)
    assert tracks.to_array().tolist() == [[0, 0, 0, 1, 0], [0, 0.04, 0.05, 1, 0]]
    with pytest.raises(ValueError, match="fps"):
        ec.read_tracks("b.csv", unit="cm")
    with pytest.raises(ValueError, match="valid here: m, cm, mm"):
        ec.read_tracks("b.csv", fps=25, unit="feet")
    with pytest.raises(FileNotFoundError, match="nothing.csv"):
        ec.read_tracks("nothing.csv")


@pytest.mark.parametrize("scenario", ["corridor", "ship-turnback"])
def test_tracks_come_back_from_pandas_with_the_same_bits(scenario):
    pytest.importorskip("pandas")
    tracks = ec.Simulation(scenario, controller="orca", set={"duration": 2}).run().tracks
    back = ec.Tracks.from_pandas(tracks.to_pandas())
    assert np.array_equal(back.to_array(), tracks.to_array())
    assert back.to_pandas().equals(tracks.to_pandas())


def test_rows_that_a_data_frame_loses_are_told(caplog):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"id": 1, "time_s": [0, 0.1, 0.2], "x_m": [0, np.nan, 0.2], "y_m": 0.0})
    assert len(ec.Tracks.from_pandas(frame).to_array()) == 2
    assert "DataFrame" in caplog.text and "1 row" in caplog.text


def test_pedpy_gets_what_it_reads_from_the_file_and_gives_it_back(recording):
    pedpy = pytest.importorskip("pedpy")
    ours, theirs = recording.to_pedpy(), pedpy.load_trajectory(trajectory_file=Path("real.txt"))
    columns = ["id", "frame", "x", "y"]
    assert ours.frame_rate == theirs.frame_rate == 10
    assert np.allclose(ours.data[columns], theirs.data[columns], rtol=0, atol=1e-12)
    back = ec.Tracks.from_pedpy(ours, pedpy.WalkableArea(PLAN))
    assert np.array_equal(back.to_array(), recording.to_array())
    assert back.geometry.area == 42


def test_floor_plans_go_to_and_from_shapely(recording):
    shapely = pytest.importorskip("shapely")
    plan = shapely.box(-6, 0, 8, 10 / 3).difference(shapely.box(7.1, 0.1, 7.3, 0.2))
    assert recording.geometry is None
    assert recording.with_geometry(plan).geometry.equals(plan)
    assert ec.read_tracks("real.txt", geometry=plan).geometry.equals(plan)
    assert ec.Simulation({"replay": recording.with_geometry(plan)}).geometry.bounds[3] == pytest.approx(10 / 3)


def test_measures_are_those_of_the_command(recording, command):
    ours = ec.measure(recording, line=[(0, 0), (0, 3)], area=[(-1, 0), (1, 3)], geometry=PLAN, speed_ends="adaptive")
    places = ["--line", "0 0 0 3", "--area", "-1 0 1 3"]
    assert dict(ours) == command("measure", "real.txt", *places, "--geometry", PLAN, "--speed-ends", "adaptive")
    assert ours.flow == pytest.approx(1, rel=0.1)
    assert "<iframe" in ec.measure(recording, line=[(0, 0), (0, 3)], out="out")._repr_html_()


def test_rates_are_those_of_the_command(recording, walkers, command):
    walkers(1.4, seed=1).write("other.txt")
    theirs = command("detect", "other.txt", "--reference", "real.txt", "--alpha", 0.1)
    rates = ec.Detector(recording, alpha=0.1).rates("other.txt")
    assert (rates.outlier_rate, rates.missing_rate) == (theirs["outlier_rate"], theirs["missing_rate"])
    found = ec.detect("other.txt", recording, alpha=0.1, out="found")
    assert dict(found) == theirs
    assert "<iframe" in found._repr_html_()
    assert ec.report("found", out="again").is_file()


def test_runners_are_outliers_among_walkers(walkers):
    pytest.importorskip("pandas")
    detector = ec.Detector([walkers(), walkers(seed=1)])
    assert detector.floor().outlier_rate < 0.2
    segments = detector.segments(walkers(4))
    assert segments.outlier.all() and set(segments.oddest_metric) == {"speed.mean"}
    with pytest.raises(ValueError, match="did you mean `alpha`"):
        ec.Detector(walkers(), alpah=0.1)


def test_files_are_inspected_converted_and_placed_as_by_the_command(recording, command):
    assert dict(ec.convert(recording, "a.csv", fps=5)) == command("convert", "real.txt", "b.csv", "--out-fps", 5)
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()
    assert ec.inspect(recording)["agents"] == command("inspect", "real.txt")["agents"] == 30
    assert dict(ec.place("corridor", seed=3)) == command("place", "corridor", "--seed", 3)


def test_the_explorer_serves_its_page(recording):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(ec.explore(recording)) as page:
        assert b"Written by evocrowd" in page.read()


def test_tracks_find_their_file_from_another_folder(recording, monkeypatch):
    Path("other").mkdir()
    monkeypatch.chdir("other")
    assert ec.inspect(recording).agents == 30


def test_a_call_that_names_its_inputs_refuses_tracks_in_memory(walkers):
    with pytest.raises(ValueError, match="tracks.write"):
        ec.tune(walkers())


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ([1, 2, 3, 4], "2-D"),
        ([[1, 2, 3]], "3 columns"),
        ([[0, 0, np.nan, 0]], "not finite"),
        ([[0.5, 0, 0, 0]], "whole number"),
        ([["a", "b", "c", "d"]], "real numbers"),
        (np.zeros((1, 4), complex), "real numbers"),
        (None, "real numbers"),
        (np.ma.masked_all((1, 4)), "masked"),
    ],
)
def test_a_bad_array_is_refused(table, fault):
    with pytest.raises(ValueError, match=fault):
        ec.Tracks.from_array(table)


def test_no_tracks_at_all_cause_no_panic(walkers):
    empty = ec.Tracks.from_array(np.empty((0, 4)))
    assert ec.Detector(walkers()).rates(empty).outlier_rate == 1
    for call in (lambda: empty.write("x.csv"), lambda: ec.Detector(empty), lambda: ec.Detector([])):
        with pytest.raises(ValueError):
            call()
    with pytest.raises(ValueError):
        ec.measure(empty, line=[(0, 0), (0, 1)])
