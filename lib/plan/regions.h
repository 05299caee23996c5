// Bounds inference. Three regions of a Func differ:
//  - required: what its consumers' definitions read. It follows from the algorithm, whatever the tails.
//  - computed: what its loops cover. A named RoundUp or ShiftInwards adds points that nothing needs; a sliding
//    window leaves out those that an earlier iteration computed.
//  - allocated: all that is ever written or read, also by those extra points.
// The required region is asked for at any level that encloses the Func. Inner answers lie within outer ones.
#pragma once

#include "plan/access.h"

#include <map>

namespace heddle::plan {

class Regions {
public:
    explicit Regions(Plan &plan) : plan_(plan) {}

    /// Says what one iteration of `level` covers of a stage that it belongs to. Needed before any question about it.
    void set_own_box(const Level &level, const Nest &nest, Region box);

    /// During one iteration of `level`, before bound() is applied.
    Region demanded(const Instance &instance, const Level &level);
    const Region &required(const Instance &instance, const Level &level) {
        return needs(instance, level, Kind::Required).region;
    }

    /// What the stages inside `level` read in one iteration of it, though there may be consumers elsewhere.
    Region read_within(const Instance &instance, const Level &level);

    /// Sets each nest's box, for an instance that computes `window` or, without one, all that is newly needed.
    void settle_boxes(Instance &instance, std::optional<Region> window);

    /// All that is read or written in one iteration of `level`, once the loops inside it are shaped.
    Region touched(const Instance &instance, const Level &level);

private:
    /// Fresh is the part of Required that consumers need now, given that some of them slide.
    enum class Kind : uint8_t { Required, Fresh, Touched };

    struct Needs {
        Region region;
        std::vector<Region> boxes; ///< Of each stage.
    };

    const Needs &needs(const Instance &instance, const Level &level, Kind kind);
    Needs spread_over_stages(const Instance &instance, Region region, Kind kind = Kind::Fresh);
    Region read_by_consumers(const Instance &instance, const Level &level, Kind kind);
    Accesses &accesses(const Nest &nest, const Level &level, Kind kind);
    Region covered(const Nest &nest, const Level &level, llvm::ArrayRef<Level *> loops);
    Region output_region(const Func &func);
    ir::Expr matters(const Instance &instance, const Level &level);

    Plan &plan_;
    ir::Prover prover_;
    llvm::DenseMap<std::pair<const Level *, const Nest *>, Region> own_boxes_;
    llvm::DenseMap<std::pair<const Instance *, const Level *>, ir::Expr> matters_;
    std::map<std::tuple<const Instance *, const Level *, Kind>, Needs> needs_;
    std::map<std::tuple<const Nest *, const Level *, Kind>, Accesses> accesses_;
    bool any_slides_ = false;
};

} // namespace heddle::plan
