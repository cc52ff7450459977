"""Prints how many people PedPy counts at a line: FILE X0 Y0 X1 Y1, for Jülich text or SQLite."""

import sys
from pathlib import Path

import pedpy

path = Path(sys.argv[1])
x0, y0, x1, y1 = map(float, sys.argv[2:])
load = pedpy.load_trajectory_from_jupedsim_sqlite if path.suffix == ".sqlite" else pedpy.load_trajectory_from_txt
_, crossings = pedpy.compute_n_t(
    traj_data=load(trajectory_file=path), measurement_line=pedpy.MeasurementLine([(x0, y0), (x1, y1)])
)
print(len(crossings))
