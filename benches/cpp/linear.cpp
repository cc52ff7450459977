// A linear search, in runs that the compiler vectorises. The setting is the number of points that it serves.
#include <cmath>

#include "neighbours.hpp"

constexpr size_t RUN = 64;

int main(int argc, char** argv) {
    const auto search = [](const Points& points, size_t count, int sample, Found& found) {
        std::vector<float> xs((points.size() + RUN - 1) / RUN * RUN, INFINITY), ys(xs), least(count);
        for (size_t i = 0; i < points.size(); ++i) xs[i] = points[i][0], ys[i] = points[i][1];
        found.resize(sample * count);
        for (int i = 0; i < sample; ++i) {
            const Point own = points[i];
            uint32_t* row = &found[i * count];
            std::fill(least.begin(), least.end(), INFINITY);
            for (size_t start = 0; start < xs.size(); start += RUN) {
                const auto squared = [&](size_t lane) {
                    return squared_distance(own, {xs[start + lane], ys[start + lane]});
                };
                int nearer = 0;
                for (size_t lane = 0; lane < RUN; ++lane) nearer += squared(lane) < least.back();
                for (size_t lane = 0; nearer && lane < RUN; ++lane) {
                    if (squared(lane) >= least.back()) continue;
                    size_t place = count - 1;
                    for (; place > 0 && least[place - 1] > squared(lane); --place) {
                        least[place] = least[place - 1];
                        row[place] = row[place - 1];
                    }
                    least[place] = squared(lane);
                    row[place] = start + lane;
                }
            }
        }
    };
    return run(argc, argv, search, false);
}
