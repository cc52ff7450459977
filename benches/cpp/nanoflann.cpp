// nanoflann's k-d tree. The setting is the size of a leaf.
#include <nanoflann.hpp>

#include "neighbours.hpp"

struct Cloud {
    const Point* points;
    size_t size;

    size_t kdtree_get_point_count() const { return size; }
    float kdtree_get_pt(size_t index, size_t axis) const { return points[index][axis]; }
    template <class Box>
    bool kdtree_get_bbox(Box&) const {
        return false;
    }
};

using Tree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Cloud>, Cloud, 2, uint32_t>;

int main(int argc, char** argv) {
    return run(argc, argv, [](const Points& points, size_t count, int leaf, Found& found) {
        const Cloud cloud{points.data(), points.size()};
        // The constructor builds the tree.
        const Tree tree(2, cloud, nanoflann::KDTreeSingleIndexAdaptorParams(leaf));
        std::vector<float> distances(count);
        for (size_t i = 0; i < points.size(); ++i) {
            tree.knnSearch(points[i].data(), count, &found[i * count], distances.data());
        }
    });
}
