// Boost.Geometry's R-tree, loaded in bulk. The setting is the size of a node.
#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <boost/geometry.hpp>
#include <boost/geometry/index/rtree.hpp>

#include "neighbours.hpp"

namespace geometry = boost::geometry;
using Place = geometry::model::point<float, 2, geometry::cs::cartesian>;
using Entry = std::pair<Place, uint32_t>;

// Nodes of a size that the compiler knows are the faster kind.
template <size_t Node>
void search(const std::vector<Entry>& entries, size_t count, Found& found) {
    const geometry::index::rtree<Entry, geometry::index::linear<Node>> tree(entries);
    std::vector<Entry> nearest(count);
    for (const auto& [place, index] : entries) {
        tree.query(geometry::index::nearest(place, count), nearest.begin());
        // The answers come in no order. Only the point itself is moved to the front.
        uint32_t* row = &found[index * count];
        std::transform(nearest.begin(), nearest.end(), row, [](const Entry& entry) { return entry.second; });
        std::iter_swap(row, std::find(row, row + count - 1, index));
    }
}

int main(int argc, char** argv) {
    std::vector<Entry> entries;
    return run(argc, argv, [&](const Points& points, size_t count, int node, Found& found) {
        entries.clear();
        for (const Point& point : points) entries.emplace_back(Place(point[0], point[1]), entries.size());
        (node <= 8 ? search<8> : node <= 16 ? search<16> : search<32>)(entries, count, found);
    });
}
