import importlib.metadata
import inspect
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import evocrowd as ec


def test_the_command_is_installed_with_its_exit_status():
    program = Path(sysconfig.get_path("scripts"), "evocrowd")
    version = importlib.metadata.version("evocrowd")
    assert subprocess.check_output([program, "--version"], text=True) == f"evocrowd {version}\n"
    refused = subprocess.run([program, "simulate", "car-brige"], capture_output=True, text=True, check=False)
    assert refused.returncode == 2 and "did you mean `car-bridge`" in refused.stderr


def test_the_extras_are_needed_only_by_their_calls():
    script = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "pedpy", "pettingzoo", "gymnasium", "shapely"]))
import evocrowd as ec
played = ec.Simulation("car-bridge").run()
print(len(played.tracks))
played.tracks.to_pandas()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.stdout == "10\n"
    assert done.stderr.startswith("the networks have zero weights") and "pip install pandas" in done.stderr


def test_long_work_shows_a_bar_unless_the_log_is_quiet(capsys, caplog):
    def slow(values):
        time.sleep(0.3)
        return values["x"]

    ec.minimize(slow, {"x": (0, 1)}, evaluations=5)
    assert "of 5 evaluations" in capsys.readouterr().err
    caplog.set_level("WARNING", "evocrowd")
    ec.minimize(slow, {"x": (0, 1)}, evaluations=5)
    assert not capsys.readouterr().err


def test_all_that_is_public_has_a_docstring():
    for name in ec.__all__:
        public = getattr(ec, name)
        members = vars(public).items() if inspect.isclass(public) else ()
        calls = [it for key, it in members if key[0] != "_" and (inspect.isroutine(it) or isinstance(it, property))]
        assert all(it.__doc__ for it in [public, *calls]), name
