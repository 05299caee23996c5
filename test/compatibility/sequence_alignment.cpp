// Edit distances and local alignment scores (affine gaps) of one DNA query against a batch of reads.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

namespace {

int reference_distance(const Buffer<uint8_t> &query, const Buffer<uint8_t> &reads, int read) {
    std::vector<int> row(query.width() + 1);
    for (int i = 0; i <= query.width(); i++) row[i] = i;
    for (int j = 1; j <= reads.height(); j++) {
        int diagonal = row[0]++;
        for (int i = 1; i <= query.width(); i++) {
            const int best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (query(i - 1) != reads(read, j - 1))});
            diagonal = row[i];
            row[i] = best;
        }
    }
    return row.back();
}

} // namespace

int main() {
    ImageParam query(UInt(8), 1, "query"), reads(UInt(8), 2, "reads");
    Var n("n"), i("i"), j("j"), block("block"), lane("lane");
    Expr query_length = query.dim(0).extent(), read_length = reads.dim(1).extent();
    RDom r(1, query_length, 1, read_length, "cell");
    Expr same = query(r.x - 1) == reads(n, r.y - 1);

    Func cost("cost"), distance("distance");
    cost(n, i, j) = u16(i + j);
    cost(n, r.x, r.y) =
        min(min(cost(n, r.x - 1, r.y), cost(n, r.x, r.y - 1)) + 1, cost(n, r.x - 1, r.y - 1) + u16(!same));
    distance(n) = cost(n, query_length, read_length);

    // The best score ending here, and the best ending in a gap in either sequence.
    Func score("score"), best("best");
    score(n, i, j) = {i16(0), i16(-100), i16(-100)};
    Expr across = max(score(n, r.x - 1, r.y)[0] - 4, score(n, r.x - 1, r.y)[1] - 1);
    Expr down = max(score(n, r.x, r.y - 1)[0] - 4, score(n, r.x, r.y - 1)[2] - 1);
    Expr diagonal = score(n, r.x - 1, r.y - 1)[0] + select(same, i16(3), i16(-2));
    score(n, r.x, r.y) = {max(diagonal, across, down, 0), across, down};
    best(n) = argmax(r, score(n, r.x, r.y)[0]);

    distance.split(n, block, lane, 16).vectorize(lane).parallel(block);
    cost.compute_at(distance, block).vectorize(n);
    cost.update().reorder(n, r.x, r.y).vectorize(n).unroll(r.x, 2);
    best.split(n, block, lane, 8).vectorize(lane).parallel(block);
    score.compute_at(best, block).vectorize(n).update().reorder(n, r.x, r.y).vectorize(n);

    Pipeline aligner({distance, best});
    for (int length : {61, 1}) {
        Buffer<uint8_t> pattern = noise<uint8_t>({length}, 6, 0, 3), batch = noise<uint8_t>({43, 71}, 7, 0, 3);
        query.set(pattern);
        reads.set(batch);
        Realization result = aligner.realize({43});
        const char *const names[] = {"distance", "query_end", "read_end", "score"};
        for (size_t output = 0; output < result.size(); output++) digest(names[output], result[output]);
        Buffer<uint16_t> distances = result[0];
        bool agrees = true;
        for (int read = 0; read < 43; read++)
            agrees = agrees && distances(read) == reference_distance(pattern, batch, read);
        confirm("equals the scalar distance", agrees);
    }
    return 0;
}
