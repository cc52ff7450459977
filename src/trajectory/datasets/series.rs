//! Fourteen laboratory runs, split into those that a model is fitted to and those that test it.
//!
//! The floor plans are ours, drawn from the published sizes. A narrowed exit is a thin wall with a gap in its middle.

use super::Dataset;
use super::catalogue::{BOTTLENECK_250, BOTTLENECK_CREDIT, ONE_WAY_CREDIT};
use crate::geometry::Point;
use crate::trajectory::Unit;

/// The name of all runs together. It also starts the name of each one's scenario.
pub(super) const SERIES: &str = "series";
const FIT: &str = "series-fit";
const TEST: &str = "series-test";
/// The name of each set, and what it is for.
pub(crate) const SETS: [(&str, &str); 2] =
    [(FIT, "The runs of the series to fit a model to"), (TEST, "The runs of the series to test a fitted model on")];

/// Repositories on GitHub that hold copies, each with a commit.
const CROWD_KINETIC: [&str; 2] = ["browarsoftware/crowd_kinetic", "06e6850a73416bab512fef804b640e8049263005"];
const OPEN_TRAJ: [&str; 2] = ["crowdbotp/OpenTraj", "97ec1d5e1b579f26febeaa9083705952deac338a"];

const BOTH_WAYS_CREDIT: &str = "Zhang et al. (2012), on counterflow in a corridor. Data: the HERMES experiments";

/// One recording of the series, with the places where it is measured.
pub(crate) struct Run {
    pub set: &'static str,
    pub line: [Point; 2],
    /// The lowest and the highest corner of a box.
    pub area: [Point; 2],
    pub dataset: Dataset,
}

impl Run {
    /// The name of the built-in scenario that replays it.
    pub(crate) fn scenario(&self) -> String {
        format!("{SERIES}-{}", self.dataset.name)
    }
}

pub(crate) static RUNS: [Run; 14] = [
    Run {
        set: FIT,
        line: [[-0.6, 2.0], [0.6, 2.0]],
        area: [[-1.0, -1.5], [1.0, -0.5]],
        dataset: Dataset {
            name: "b120",
            about: "Bottleneck 1.2 m wide and 4 m long, 178 people",
            file: "series/b120.txt",
            origin: [CROWD_KINETIC[0], CROWD_KINETIC[1], "Data/ref/b120.txt"],
            bytes: 2_314_397,
            sha256: "2ebf08c1e279ae6cbe5a8d5a0e252fde65042a8b725b43cbb595e1556ddb6266",
            fps: 25.0,
            unit: Unit::Cm,
            geometry: Some(
                "POLYGON ((-4 -4, -4 5, 4 5, 4 -4, -4 -4), (-3.5 -3.5, -3.5 0, -0.6 0, -0.6 4, -0.65 4, -0.65 0.05, \
                -3.55 0.05, -3.55 -3.5, -3.5 -3.5), (3.5 -3.5, 3.5 0, 0.6 0, 0.6 4, 0.65 4, 0.65 0.05, 3.55 0.05, \
                3.55 -3.5, 3.5 -3.5))",
            ),
            credit: BOTTLENECK_CREDIT,
        },
    },
    Run {
        set: FIT,
        line: [[-1.25, 2.0], [1.25, 2.0]],
        area: [[-1.0, -1.5], [1.0, -0.5]],
        dataset: Dataset { name: "b250", file: "series/b250.txt", ..BOTTLENECK_250 },
    },
    Run {
        set: FIT,
        line: [[0.0, 0.0], [1.8, 0.0]],
        area: [[0.0, -1.0], [1.8, 1.0]],
        dataset: Dataset {
            name: "uo-050-180-180",
            about: "Corridor 1.8 m wide, one way, in by 0.5 m, 61 people",
            file: "series/uo-050-180-180.txt",
            origin: [OPEN_TRAJ[0], OPEN_TRAJ[1], "datasets/HERMES/Corridor-1D/uo-050-180-180.txt"],
            bytes: 309_674,
            sha256: "a9bf49f9ca11b4953b4a16f0103523cc719c1d86e209149b5e4a402148ba2101",
            fps: 16.0,
            unit: Unit::Cm,
            geometry: Some(
                "POLYGON ((-1 8.3, -1 4, 0 4, 0 -4, -1 -4, -1 -6.5, 2.8 -6.5, 2.8 -4, 1.8 -4, 1.8 4, 2.8 4, 2.8 \
                8.3, -1 8.3))",
            ),
            credit: ONE_WAY_CREDIT,
        },
    },
    Run {
        set: FIT,
        line: [[0.0, 0.0], [1.8, 0.0]],
        area: [[0.0, -1.0], [1.8, 1.0]],
        dataset: Dataset {
            // The run of `corridor_uni`, in a copy with other line ends, and on a longer floor.
            name: "uo-100-180-180",
            about: "Corridor 1.8 m wide, one way, in by 1 m, 121 people",
            file: "series/uo-100-180-180.txt",
            origin: [OPEN_TRAJ[0], OPEN_TRAJ[1], "datasets/HERMES/Corridor-1D/uo-100-180-180.txt"],
            bytes: 698_157,
            sha256: "7890b82f9aa040dedc35a7b88bbf88aac1590678ef7745d4b5fa55d1feb6008d",
            fps: 16.0,
            unit: Unit::Cm,
            geometry: Some(
                "POLYGON ((-1 8.3, -1 4, 0 4, 0 -4, -1 -4, -1 -6.5, 2.8 -6.5, 2.8 -4, 1.8 -4, 1.8 4, 2.8 4, 2.8 \
                8.3, -1 8.3))",
            ),
            credit: ONE_WAY_CREDIT,
        },
    },
    Run {
        set: FIT,
        line: [[0.0, 0.0], [1.8, 0.0]],
        area: [[0.0, -1.0], [1.8, 1.0]],
        dataset: Dataset {
            name: "uo-180-180-180",
            about: "Corridor 1.8 m wide, one way, in by 1.8 m, 220 people",
            file: "series/uo-180-180-180.txt",
            origin: [OPEN_TRAJ[0], OPEN_TRAJ[1], "datasets/HERMES/Corridor-1D/uo-180-180-180.txt"],
            bytes: 1_699_136,
            sha256: "e2e00a6c1698bc09066c600a1828a6637d09eaa00353936a2f1451252beaa24b",
            fps: 16.0,
            unit: Unit::Cm,
            geometry: Some(
                "POLYGON ((-1 8.3, -1 4, 0 4, 0 -4, -1 -4, -1 -6.5, 2.8 -6.5, 2.8 -4, 1.8 -4, 1.8 4, 2.8 4, 2.8 \
                8.3, -1 8.3))",
            ),
            credit: ONE_WAY_CREDIT,
        },
    },
    Run {
        set: FIT,
        line: [[0.0, 0.0], [1.8, 0.0]],
        area: [[0.0, -1.0], [1.8, 1.0]],
        dataset: Dataset {
            name: "uo-180-180-095",
            about: "Corridor 1.8 m wide, one way, in by 1.8 m and out by 0.95 m, 159 people",
            file: "series/uo-180-180-095.txt",
            origin: [OPEN_TRAJ[0], OPEN_TRAJ[1], "datasets/HERMES/Corridor-1D/uo-180-180-095.txt"],
            bytes: 2_385_770,
            sha256: "e93b333c268facda336612704100cd903fbeb36b01d11396110521ca734d77e2",
            fps: 16.0,
            unit: Unit::Cm,
            geometry: Some(
                "POLYGON ((-1 8.3, -1 4, 0 4, 0 -4, 0.425 -4, 0.425 -4.05, -1 -4.05, -1 -6.5, 2.8 -6.5, 2.8 -4.05, \
                1.375 -4.05, 1.375 -4, 1.8 -4, 1.8 4, 2.8 4, 2.8 8.3, -1 8.3))",
            ),
            credit: ONE_WAY_CREDIT,
        },
    },
    Run {
        set: FIT,
        line: [[0.0, 0.0], [3.6, 0.0]],
        area: [[0.0, -1.0], [3.6, 1.0]],
        dataset: Dataset {
            name: "bo-360-075-075",
            about: "Corridor 3.6 m wide, both ways, in by 0.75 m at each end, 136 people",
            file: "series/bo-360-075-075.txt",
            origin: [OPEN_TRAJ[0], OPEN_TRAJ[1], "datasets/HERMES/Corridor-2D/bo-360-075-075.txt"],
            bytes: 709_860,
            sha256: "b33562810a55999eb770b6b1f470f59c7520417a59a0b4a69532751feba0ca0c",
            fps: 16.0,
            unit: Unit::Cm,
            geometry: Some(
                "POLYGON ((-2 7.3, -2 4, 0 4, 0 -4, -2 -4, -2 -7.5, 5.6 -7.5, 5.6 -4, 3.6 -4, 3.6 4, 5.6 4, 5.6 \
                7.3, -2 7.3))",
            ),
            credit: BOTH_WAYS_CREDIT,
        },
    },
    Run {
        set: FIT,
        line: [[0.0, 0.0], [3.6, 0.0]],
        area: [[0.0, -1.0], [3.6, 1.0]],
        dataset: Dataset {
            name: "bo-360-160-160",
            about: "Corridor 3.6 m wide, both ways, in by 1.6 m at each end, 309 people",
            file: "series/bo-360-160-160.txt",
            origin: [OPEN_TRAJ[0], OPEN_TRAJ[1], "datasets/HERMES/Corridor-2D/bo-360-160-160.txt"],
            bytes: 3_058_943,
            sha256: "6df7e394a7adad362c9371d2ec48c90ba8acbaaac43d11eb642a737115fc0f22",
            fps: 16.0,
            unit: Unit::Cm,
            geometry: Some(
                "POLYGON ((-2 7.3, -2 4, 0 4, 0 -4, -2 -4, -2 -7.5, 5.6 -7.5, 5.6 -4, 3.6 -4, 3.6 4, 5.6 4, 5.6 \
                7.3, -2 7.3))",
            ),
            credit: BOTH_WAYS_CREDIT,
        },
    },
    Run {
        set: TEST,
        line: [[-0.45, 2.0], [0.45, 2.0]],
        area: [[-1.0, -1.5], [1.0, -0.5]],
        dataset: Dataset {
            name: "b090",
            about: "Bottleneck 0.9 m wide and 4 m long, 170 people",
            file: "series/b090.txt",
            origin: [CROWD_KINETIC[0], CROWD_KINETIC[1], "Data/ref/b090.txt"],
            bytes: 2_641_563,
            sha256: "4f7def347f15b5671f589d1c8018c805fc05d7fafde12a40ef98a4f95d71343f",
            fps: 25.0,
            unit: Unit::Cm,
            geometry: Some(
                "POLYGON ((-4 -4, -4 5, 4 5, 4 -4, -4 -4), (-3.5 -3.5, -3.5 0, -0.45 0, -0.45 4, -0.5 4, -0.5 0.05, \
                -3.55 0.05, -3.55 -3.5, -3.5 -3.5), (3.5 -3.5, 3.5 0, 0.45 0, 0.45 4, 0.5 4, 0.5 0.05, 3.55 0.05, \
                3.55 -3.5, 3.5 -3.5))",
            ),
            credit: BOTTLENECK_CREDIT,
        },
    },
    Run {
        set: TEST,
        line: [[-0.8, 2.0], [0.8, 2.0]],
        area: [[-1.0, -1.5], [1.0, -0.5]],
        dataset: Dataset {
            name: "b160",
            about: "Bottleneck 1.6 m wide and 4 m long, 178 people",
            file: "series/b160.txt",
            origin: [CROWD_KINETIC[0], CROWD_KINETIC[1], "Data/ref/b160.txt"],
            bytes: 1_957_082,
            sha256: "343b2fe2106abd00b3b43dee28debe3dcf45daf6f2599d51563b8aaf08219332",
            fps: 25.0,
            unit: Unit::Cm,
            geometry: Some(
                "POLYGON ((-4 -4, -4 5, 4 5, 4 -4, -4 -4), (-3.5 -3.5, -3.5 0, -0.8 0, -0.8 4, -0.85 4, -0.85 0.05, \
                -3.55 0.05, -3.55 -3.5, -3.5 -3.5), (3.5 -3.5, 3.5 0, 0.8 0, 0.8 4, 0.85 4, 0.85 0.05, 3.55 0.05, \
                3.55 -3.5, 3.5 -3.5))",
            ),
            credit: BOTTLENECK_CREDIT,
        },
    },
    Run {
        set: TEST,
        line: [[-1.0, 2.0], [1.0, 2.0]],
        area: [[-1.0, -1.5], [1.0, -0.5]],
        dataset: Dataset {
            name: "b200",
            about: "Bottleneck 2 m wide and 4 m long, 178 people",
            file: "series/b200.txt",
            origin: [CROWD_KINETIC[0], CROWD_KINETIC[1], "Data/ref/b200.txt"],
            bytes: 1_855_325,
            sha256: "311daaa290a8318e6586540c315fd5cc06b34b5272ce487d94aac829adc418d9",
            fps: 25.0,
            unit: Unit::Cm,
            geometry: Some(
                "POLYGON ((-4 -4, -4 5, 4 5, 4 -4, -4 -4), (-3.5 -3.5, -3.5 0, -1 0, -1 4, -1.05 4, -1.05 0.05, \
                -3.55 0.05, -3.55 -3.5, -3.5 -3.5), (3.5 -3.5, 3.5 0, 1 0, 1 4, 1.05 4, 1.05 0.05, 3.55 0.05, 3.55 \
                -3.5, 3.5 -3.5))",
            ),
            credit: BOTTLENECK_CREDIT,
        },
    },
    Run {
        set: TEST,
        line: [[0.0, 0.0], [2.4, 0.0]],
        area: [[0.0, -1.0], [2.4, 1.0]],
        dataset: Dataset {
            name: "uo-145-240-240",
            about: "Corridor 2.4 m wide, one way, in by 1.45 m, 155 people",
            file: "series/uo-145-240-240.txt",
            origin: [OPEN_TRAJ[0], OPEN_TRAJ[1], "datasets/HERMES/Corridor-1D/uo-145-240-240.txt"],
            bytes: 858_154,
            sha256: "3f3b0e01f4d57d09cd161c9186de7060e90b174911e1256c5da3425170cf9c3c",
            fps: 16.0,
            unit: Unit::Cm,
            geometry: Some(
                "POLYGON ((-1 8.3, -1 4, 0 4, 0 -4, -1 -4, -1 -6.5, 3.4 -6.5, 3.4 -4, 2.4 -4, 2.4 4, 3.4 4, 3.4 \
                8.3, -1 8.3))",
            ),
            credit: ONE_WAY_CREDIT,
        },
    },
    Run {
        set: TEST,
        line: [[0.0, 0.0], [2.4, 0.0]],
        area: [[0.0, -1.0], [2.4, 1.0]],
        dataset: Dataset {
            name: "uo-240-240-130",
            about: "Corridor 2.4 m wide, one way, in by 2.4 m and out by 1.3 m, 247 people",
            file: "series/uo-240-240-130.txt",
            origin: [OPEN_TRAJ[0], OPEN_TRAJ[1], "datasets/HERMES/Corridor-1D/uo-240-240-130.txt"],
            bytes: 3_219_472,
            sha256: "c87299626f9fef6a1864ae4d1e1cf46d5642c9e012078a3a9b3367ac756d3907",
            fps: 16.0,
            unit: Unit::Cm,
            geometry: Some(
                "POLYGON ((-1 8.3, -1 4, 0 4, 0 -4, 0.55 -4, 0.55 -4.05, -1 -4.05, -1 -6.5, 3.4 -6.5, 3.4 -4.05, \
                1.85 -4.05, 1.85 -4, 2.4 -4, 2.4 4, 3.4 4, 3.4 8.3, -1 8.3))",
            ),
            credit: ONE_WAY_CREDIT,
        },
    },
    Run {
        set: TEST,
        line: [[0.0, 0.0], [3.6, 0.0]],
        area: [[0.0, -1.0], [3.6, 1.0]],
        dataset: Dataset {
            name: "bo-360-090-090",
            about: "Corridor 3.6 m wide, both ways, in by 0.9 m at each end, 214 people",
            file: "series/bo-360-090-090.txt",
            origin: [OPEN_TRAJ[0], OPEN_TRAJ[1], "datasets/HERMES/Corridor-2D/bo-360-090-090.txt"],
            bytes: 1_271_763,
            sha256: "41f960a0f7b4178c133bc7af9c709be9b3412072d797e6d7850e49d1ed55d485",
            fps: 16.0,
            unit: Unit::Cm,
            geometry: Some(
                "POLYGON ((-2 7.3, -2 4, 0 4, 0 -4, -2 -4, -2 -7.5, 5.6 -7.5, 5.6 -4, 3.6 -4, 3.6 4, 5.6 4, 5.6 \
                7.3, -2 7.3))",
            ),
            credit: BOTH_WAYS_CREDIT,
        },
    },
];
