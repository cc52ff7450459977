"""Opens each SQLite file on the command line as PedPy and JuPedSim's visualiser do, and prints a line of JSON."""

import json
import sys
from pathlib import Path

import jupedsim  # type: ignore[import-untyped]
import pedpy  # type: ignore[import-untyped]


def describe(path: Path) -> dict[str, object]:
    area = pedpy.load_walkable_area_from_jupedsim_sqlite(trajectory_file=path)
    tracks = pedpy.load_trajectory_from_jupedsim_sqlite(trajectory_file=path)
    recording = jupedsim.Recording(path.as_posix())
    # The visualiser builds this from the plan before it shows anything.
    jupedsim.RoutingEngine(recording.geometry())
    shown = [len(recording.frame(index).agents) for index in range(recording.num_frames)]
    return {
        "area_m2": area.area,
        "all_inside": bool(pedpy.is_trajectory_valid(traj_data=tracks, walkable_area=area)),
        "rows_shown": sum(shown),
        "rows_in_first_frame": shown[0],
    }


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(json.dumps(describe(Path(name))))
