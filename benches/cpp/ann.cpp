// ANN's BD-tree, in double precision as Debian builds it. The setting is the size of a leaf.
#include <ANN/ANN.h>

#include "neighbours.hpp"

int main(int argc, char** argv) {
    std::vector<std::array<ANNcoord, 2>> coordinates;
    std::vector<ANNpoint> rows;
    return run(argc, argv, [&](const Points& points, size_t count, int leaf, Found& found) {
        coordinates.resize(points.size());
        rows.resize(points.size());
        for (size_t i = 0; i < points.size(); ++i) {
            coordinates[i] = {points[i][0], points[i][1]};
            rows[i] = coordinates[i].data();
        }
        ANNbd_tree tree(rows.data(), rows.size(), 2, leaf);
        std::vector<ANNdist> distances(count);
        for (size_t i = 0; i < points.size(); ++i) {
            tree.annkSearch(rows[i], count, reinterpret_cast<ANNidx*>(&found[i * count]), distances.data(), 0.0);
        }
    });
}
