"""Prints, as JSON, the expected running times that IOHinspector finds in an export: FOLDER HARDEST EASIEST BUDGET."""

import json
import sys

import iohinspector

hardest, easiest, budget = map(float, sys.argv[2:])
manager = iohinspector.DataManager()
manager.add_folder(sys.argv[1])
data = manager.load(monotonic=False, include_meta_data=True)
table = iohinspector.metrics.aggregate_running_time(data, f_min=hardest, f_max=easiest, eval_max=budget)
reached = table[table["success_count"] > 0]
print(json.dumps(reached[["algorithm_name", "raw_y", "ERT"]].to_numpy().tolist()))
