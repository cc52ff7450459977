// CGAL's Delaunay triangulation, with a walk over its graph: the next nearest point always has an edge to one of the
// nearer ones. It has no setting.
#include <CGAL/Delaunay_triangulation_2.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Triangulation_vertex_base_with_info_2.h>

#include "neighbours.hpp"

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Vertex = CGAL::Triangulation_vertex_base_with_info_2<uint32_t, Kernel>;
using Triangulation = CGAL::Delaunay_triangulation_2<Kernel, CGAL::Triangulation_data_structure_2<Vertex>>;

// The edges of point i lead to `ends[starts[i]]` and on, up to those of the next point.
struct Graph {
    std::vector<uint32_t> starts, ends;

    explicit Graph(const Points& points) : starts(points.size() + 2) {
        std::vector<std::pair<Kernel::Point_2, uint32_t>> sites;
        sites.reserve(points.size());
        for (const Point& point : points) sites.emplace_back(Kernel::Point_2(point[0], point[1]), sites.size());
        const Triangulation triangulation(sites.begin(), sites.end());
        const auto for_each_edge = [&](auto visit) {
            for (const auto face : triangulation.all_face_handles()) {
                for (int corner : {0, 1, 2}) {
                    const auto from = face->vertex(corner), to = face->vertex((corner + 1) % 3);
                    if (!triangulation.is_infinite(from) && !triangulation.is_infinite(to)) {
                        visit(from->info(), to->info());
                    }
                }
            }
        };
        for_each_edge([&](uint32_t from, uint32_t) { ++starts[from + 2]; });
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        ends.resize(starts.back());
        for_each_edge([&](uint32_t from, uint32_t to) { ends[starts[from + 1]++] = to; });
    }
};

int main(int argc, char** argv) {
    return run(argc, argv, [](const Points& points, size_t count, int, Found& found) {
        const Graph graph(points);
        std::vector<uint32_t> seen_by(points.size(), UINT32_MAX);
        // The nearest points met so far, in order. Those before `rank` are final.
        std::vector<std::pair<float, uint32_t>> nearest(count);
        for (uint32_t i = 0; i < points.size(); ++i) {
            std::fill(nearest.begin(), nearest.end(), std::pair(INFINITY, i));
            nearest[0].first = 0;
            seen_by[i] = i;
            for (size_t rank = 1; rank < count; ++rank) {
                const uint32_t from = nearest[rank - 1].second;
                for (uint32_t edge = graph.starts[from]; edge < graph.starts[from + 1]; ++edge) {
                    const uint32_t other = graph.ends[edge];
                    const float squared = squared_distance(points[i], points[other]);
                    if (std::exchange(seen_by[other], i) == i || squared >= nearest.back().first) continue;
                    size_t place = count - 1;
                    for (; place > rank && nearest[place - 1].first > squared; --place) {
                        nearest[place] = nearest[place - 1];
                    }
                    nearest[place] = {squared, other};
                }
            }
            for (size_t rank = 0; rank < count; ++rank) found[i * count + rank] = nearest[rank].second;
        }
    });
}
