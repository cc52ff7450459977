// FLANN's single k-d tree, whose setting is the size of a leaf; with KMEANS defined its k-means tree, whose setting
// is the branching.
#include <flann/algorithms/dist.h>
#include <flann/algorithms/kdtree_single_index.h>
#include <flann/algorithms/kmeans_index.h>

#include "neighbours.hpp"

int main(int argc, char** argv) {
    std::vector<size_t> indices;
    std::vector<float> distances;
    return run(argc, argv, [&](const Points& points, size_t count, int setting, Found& found) {
        const flann::Matrix<float> data(const_cast<float*>(points[0].data()), points.size(), 2);
#ifdef KMEANS
        // Iterations would save a quarter of the time, but FLANN refills a cluster that they empty without giving it
        // a radius, and the search then misses points.
        flann::KMeansIndex<flann::L2_Simple<float>> tree(data, flann::KMeansIndexParams(setting, 0));
#else
        flann::KDTreeSingleIndex<flann::L2_Simple<float>> tree(data, flann::KDTreeSingleIndexParams(setting));
#endif
        tree.buildIndex();
        indices.resize(found.size());
        distances.resize(found.size());
        flann::Matrix<size_t> index_rows(indices.data(), points.size(), count);
        flann::Matrix<float> distance_rows(distances.data(), points.size(), count);
        tree.knnSearch(data, index_rows, distance_rows, count, flann::SearchParams(flann::FLANN_CHECKS_UNLIMITED));
        std::copy(indices.begin(), indices.end(), found.begin());
    });
}
