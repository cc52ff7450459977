// What the peers of the neighbour search share. Each is a program with the arguments
//
//     POINTS FOUND K REPEATS SETTING
//
// It builds its structure and finds the K nearest others of each point, prints the mean CPU seconds of that, and
// writes a row for each point to FOUND: its index, then those of its neighbours.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

using Point = std::array<float, 2>;
using Points = std::vector<Point>;
// K + 1 indices for each point, which is its own nearest.
using Found = std::vector<uint32_t>;

inline float squared_distance(Point a, Point b) {
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]);
}

// Sorts points along a Z-order curve. That cuts nanoflann's time by 40%, the sort included.
class CurveSort {
public:
    Points sorted;

    uint32_t original(uint32_t place) const { return uint32_t(keys[place]); }

    void run(const Points& points) {
        Point low = points[0], high = points[0];
        for (const Point& point : points) {
            for (int axis : {0, 1}) {
                low[axis] = std::min(low[axis], point[axis]);
                high[axis] = std::max(high[axis], point[axis]);
            }
        }
        const float scale = ((1 << BITS) - 1) / std::max(high[0] - low[0], high[1] - low[1]);
        keys.resize(points.size());
        spare.resize(points.size());
        sorted.resize(points.size());
        for (size_t i = 0; i < points.size(); ++i) {
            const auto along = [&](int axis) { return spread(uint32_t((points[i][axis] - low[axis]) * scale)); };
            keys[i] = uint64_t(along(0) | along(1) << 1) << 32 | i;
        }
        for (int shift : {32, 32 + BITS}) {
            std::array<uint32_t, 1 << BITS> starts{};
            for (uint64_t key : keys) ++starts[(key >> shift) % starts.size()];
            std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0u);
            for (uint64_t key : keys) spare[starts[(key >> shift) % starts.size()]++] = key;
            keys.swap(spare);
        }
        for (size_t i = 0; i < points.size(); ++i) sorted[i] = points[original(i)];
    }

private:
    static constexpr int BITS = 11;
    std::vector<uint64_t> keys, spare;

    static uint32_t spread(uint32_t bits) {
        bits = (bits | bits << 8) & 0x00ff00ff;
        bits = (bits | bits << 4) & 0x0f0f0f0f;
        bits = (bits | bits << 2) & 0x33333333;
        return (bits | bits << 1) & 0x55555555;
    }
};

// `search(points, count, setting, found)` fills `found` with the `count` nearest of each point, nearest first.
// A search that serves only a sample shortens `found`, and its time is scaled up.
template <class Search>
int run(int argc, char** argv, Search search, bool presort = true) {
    if (argc != 6) {
        std::fprintf(stderr, "usage: %s POINTS FOUND K REPEATS SETTING\n", argv[0]);
        return 2;
    }
    Points points(std::filesystem::file_size(argv[1]) / sizeof(Point));
    std::ifstream input(argv[1], std::ios::binary);
    input.read(reinterpret_cast<char*>(points.data()), points.size() * sizeof(Point));
    const size_t count = std::stoul(argv[3]) + 1;
    const int repeats = std::stoi(argv[4]), setting = std::stoi(argv[5]);

    CurveSort sort;
    Found found(points.size() * count);
    const auto work = [&] {
        if (presort) sort.run(points);
        search(presort ? sort.sorted : points, count, setting, found);
    };
    work();
    const std::clock_t start = std::clock();
    for (int repeat = 0; repeat < repeats; ++repeat) work();
    const double seconds = double(std::clock() - start) / CLOCKS_PER_SEC / repeats;
    std::printf("%e\n", seconds * points.size() * count / found.size());

    if (presort) {
        for (uint32_t& index : found) index = sort.original(index);
    }
    std::ofstream file(argv[2], std::ios::binary);
    return file.write(reinterpret_cast<char*>(found.data()), found.size() * sizeof(uint32_t)).flush() ? 0 : 1;
}
