"""Loads each file named on the command line with PedPy, and prints a line of JSON about it."""

import json
import sys
from pathlib import Path

import pedpy  # type: ignore[import-untyped]


def describe(path: Path) -> dict[str, float | None]:
    area = None
    if path.suffix == ".sqlite":
        tracks = pedpy.load_trajectory_from_jupedsim_sqlite(trajectory_file=path)
        area = pedpy.load_walkable_area_from_jupedsim_sqlite(trajectory_file=path).area
    else:
        tracks = pedpy.load_trajectory_from_txt(trajectory_file=path)
    # PedPy's speed at a sample spans both neighbours, so it cuts corners that single steps do not.
    speeds = pedpy.compute_individual_speed(traj_data=tracks, frame_step=1)
    steps = tracks.data.sort_values(["id", "frame"]).groupby("id")[["frame", "x", "y"]].diff().dropna()
    metres = float(((steps.x**2 + steps.y**2) ** 0.5).sum())
    return {
        "fps": float(tracks.frame_rate),
        "agents": int(tracks.data.id.nunique()),
        "rows": len(tracks.data),
        "mean_speed_mps": metres / float(steps.frame.sum() / tracks.frame_rate),
        "individual_speed_mps": float(speeds.speed.mean()),
        "area_m2": area,
    }


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(json.dumps(describe(Path(name))))
