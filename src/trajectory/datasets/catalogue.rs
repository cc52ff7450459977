//! The recordings that `data fetch` knows.

use super::Dataset;
use crate::trajectory::Unit;

/// Where all of them come from.
pub(crate) const ARCHIVE: &str = "Pedestrian Dynamics Data Archive, Forschungszentrum Jülich (IAS-7), https://ped.fz-juelich.de/da, doi:10.34735/ped.da";

pub(crate) const TERMS: &str = "CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/), as other projects report \
    of the archive; the files carry no licence line. Name the source when you publish, and confirm the terms on the \
    experiment's page before you pass a file on.";

pub(super) const BOTTLENECK_CREDIT: &str = "\
    Seyfried et al., \"New insights into pedestrian flow through bottlenecks\", Transportation Science 43 (2009), \
    and \"Enhanced empirical data for the fundamental diagram and the flow through bottlenecks\", PED 2008 (2010). \
    Funded by DFG grants KL 1873/1-1 and SE 1789/1-1. Data: doi:10.34735/ped.2006.2";
pub(super) const ONE_WAY_CREDIT: &str = "\
    Zhang, Klingsch, Schadschneider and Seyfried, \"Transitions in pedestrian fundamental diagrams of straight \
    corridors and T-junctions\" (2011). Data: doi:10.34735/ped.2009.14";

pub(super) const BOTTLENECK_250: Dataset = Dataset {
    name: "bottleneck_250",
    about: "Bottleneck 2.5 m wide and 4 m long, 176 people",
    file: "bottleneck_250/b250.txt",
    origin: ["browarsoftware/crowd_kinetic", "06e6850a73416bab512fef804b640e8049263005", "Data/ref/b250.txt"],
    bytes: 1_465_204,
    sha256: "b7055e5d60eeb2ce13b15cd357be853b772e39d4b082d896398f48dcf2d875f2",
    fps: 25.0,
    unit: Unit::Cm,
    geometry: Some(
        "POLYGON ((-4 -4, -4 5, 4 5, 4 -4, -4 -4), (-3.5 -3.5, -3.5 0, -1.25 0, -1.25 4, -1.3 4, -1.3 0.05, \
        -3.55 0.05, -3.55 -3.5, -3.5 -3.5), (3.5 -3.5, 3.5 0, 1.25 0, 1.25 4, 1.3 4, 1.3 0.05, 3.55 0.05, \
        3.55 -3.5, 3.5 -3.5))",
    ),
    credit: BOTTLENECK_CREDIT,
};

pub(crate) static DATASETS: [Dataset; 7] = [
    BOTTLENECK_250,
    Dataset {
        name: "bottleneck_ao_300",
        about: "Bottleneck 3 m wide and 1 m long, 348 people",
        file: "bottleneck_ao_300/traj_AO_300.txt",
        origin: [
            "PedestrianDynamics/PedPy",
            "8179b4b39e7c1e09eeb6b7d0f4e41f66e98cd6e4",
            "tests/reference_tests/data/bottleneck/traj.txt",
        ],
        bytes: 3_824_036,
        sha256: "d16e0ca884072480cb97ca57f0b61ee8bd2aac6e73c9b51c96a5af3dad67ef5e",
        fps: 16.0,
        unit: Unit::M,
        geometry: Some(
            "POLYGON ((4 6.25, 4 0.53, 2.4 0.53, 2.4 -0.53, 4 -0.53, 4 -8.5, -2.25 -8.5, -2.25 -0.53, -0.6 \
            -0.53, -0.6 0.53, -2.25 0.53, -2.25 6.25, 4 6.25))",
        ),
        credit: "Liao, Seyfried, Zhang, Boltes, Zheng and Zhao, \"Experimental study on pedestrian flow through \
            wide bottleneck\" (2014). Data: doi:10.34735/ped.2009.6",
    },
    Dataset {
        name: "bottleneck_entrance",
        about: "Crowding at a gate 0.5 m wide, 75 people",
        file: "formats/petrack/040_c_56_h-.txt",
        origin: [
            "PedestrianDynamics/PedPy",
            "8179b4b39e7c1e09eeb6b7d0f4e41f66e98cd6e4",
            "notebooks/demo-data/bottleneck/040_c_56_h-.txt",
        ],
        bytes: 1_657_928,
        sha256: "aa36fd35f4af8f729441488415d7e558035fded26b3f060b051cbc20a85b4a67",
        fps: 25.0,
        unit: Unit::M,
        geometry: Some(
            "POLYGON ((3.5 -2, 3.5 8, -3.5 8, -3.5 -2, 3.5 -2), (-0.7 -1.1, -0.25 -1.1, -0.25 -0.15, -0.4 0, \
            -2.8 0, -2.8 6.7, -3.05 6.7, -3.05 -0.3, -0.7 -0.3, -0.7 -1, -0.7 -1.1), (0.25 -1.1, 0.7 -1.1, 0.7 \
            -0.3, 3.05 -0.3, 3.05 6.7, 2.8 6.7, 2.8 0, 0.4 0, 0.25 -0.15, 0.25 -1.1))",
        ),
        credit: "Adrian, Seyfried and Sieben, \"Crowds in front of bottlenecks at entrances from the perspective of \
            physics and social psychology\" (2020). Data: doi:10.34735/ped.2018.1",
    },
    Dataset {
        name: "bottleneck_groups",
        about: "Door 0.8 m wide, from a study of social groups, 46 people",
        file: "formats/hdf5/00_01a.h5",
        origin: [
            "PedestrianDynamics/PedPy",
            "8179b4b39e7c1e09eeb6b7d0f4e41f66e98cd6e4",
            "notebooks/demo-data/single_file/00_01a.h5",
        ],
        bytes: 1_243_184,
        sha256: "6ec4a799b921a6fd3048d4cdb8d1971e468a4693ac669b9ab8bf1904ac02ab08",
        fps: 25.0,
        unit: Unit::M,
        geometry: None,
        credit: "Seyfried, Boltes and Schadschneider, experiments on bottlenecks and social groups (2014). Data: \
            doi:10.34735/ped.2014.1",
    },
    Dataset {
        name: "corridor_uni",
        about: "Corridor 1.8 m wide, one way, 121 people",
        file: "corridor_uni/uo-100-180-180.txt",
        origin: [
            "PedestrianDynamics/PedPy",
            "8179b4b39e7c1e09eeb6b7d0f4e41f66e98cd6e4",
            "notebooks/demo-data/uni-directional/uo-100-180-180.txt",
        ],
        bytes: 676_481,
        sha256: "c295b33f9ea632b1f01b99e0db76ef111d16db7e9423f35be9dffc64e8a7c47f",
        fps: 16.0,
        unit: Unit::Cm,
        geometry: Some(
            "POLYGON ((2.8 -6.5, 2.8 -4, 1.8 -4, 1.8 4, 2.8 4, 2.8 8, -1 8, -1 4, 0 4, 0 -4, -1 -4, -1 -6.5, \
            2.8 -6.5))",
        ),
        credit: ONE_WAY_CREDIT,
    },
    Dataset {
        name: "corridor_uni_500",
        about: "Corridor 5 m wide, one way, 148 people",
        file: "formats/petrack/traj_UNI_CORR_500_01.txt",
        origin: [
            "PedestrianDynamics/PedPy",
            "8179b4b39e7c1e09eeb6b7d0f4e41f66e98cd6e4",
            "notebooks/demo-data/uni-directional/traj_UNI_CORR_500_01.txt",
        ],
        bytes: 749_734,
        sha256: "8b97309a9eddf218e3d791ab9c35c381210b0febe984e2a7784a173263843690",
        fps: 25.0,
        unit: Unit::M,
        geometry: Some(
            "POLYGON ((-6.5 6.5, -6.5 -1.5, 6.5 -1.5, 6.5 6.5, -6.5 6.5), (-6 0, 5 0, 5 -1, -6 -1, -6 0), (-6 \
            5, 5 5, 5 6, -6 6, -6 5))",
        ),
        credit: "Cao, Seyfried, Zhang, Holl and Song, \"Fundamental diagrams for multidirectional pedestrian \
            flows\" (2017). Data: doi:10.34735/ped.2013.6",
    },
    Dataset {
        name: "corridor_bi",
        about: "Corridor 4 m wide, both ways, 480 people",
        file: "corridor_bi/bi_corr_400_b_03.txt",
        origin: [
            "PedestrianDynamics/PedPy",
            "8179b4b39e7c1e09eeb6b7d0f4e41f66e98cd6e4",
            "notebooks/demo-data/bi-directional/bi_corr_400_b_03.txt",
        ],
        bytes: 3_490_381,
        sha256: "e7c2b70c231f206897439187e8ad0255ebd10605fd311401102801b686c7d463",
        fps: 25.0,
        unit: Unit::Cm,
        geometry: Some(
            "POLYGON ((-6.5 6.5, -6.5 -1.5, 5.5 -1.5, 5.5 6.5, -6.5 6.5), (-5 0, 5 0, 5 -1, -5 -1, -5 0), (-5 \
            4.1, 5 4.1, 5 5, -5 5, -5 4.1))",
        ),
        credit: "Cao, Seyfried, Zhang, Holl and Song, \"Fundamental diagrams for multidirectional pedestrian \
            flows\" (2017). Data: the BaSiGo experiments of 2013",
    },
];
