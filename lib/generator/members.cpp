// Finds the generator that a GeneratorParam, Input or Output belongs to: the one that it lies inside.
#include <heddle/generator.h>

#include <mutex>

namespace heddle::detail {

namespace {

struct Sites {
    std::mutex mutex;
    std::map<uintptr_t, const GeneratorSite *> by_address;
};

Sites &sites() {
    static Sites &all = *new Sites; // Never destroyed, as a generator may be a static object.
    return all;
}

} // namespace

GeneratorSite::GeneratorSite(GeneratorBase *generator, size_t size) : generator_(generator), size_(size) {
    const std::scoped_lock lock(sites().mutex);
    sites().by_address[reinterpret_cast<uintptr_t>(generator)] = this;
}

GeneratorSite::~GeneratorSite() {
    const std::scoped_lock lock(sites().mutex);
    sites().by_address.erase(reinterpret_cast<uintptr_t>(generator_));
}

GeneratorMember::GeneratorMember(std::string name, SourceLocation where) : name_(std::move(name)), where_(where) {
    const auto address = reinterpret_cast<uintptr_t>(this);
    const std::scoped_lock lock(sites().mutex);
    auto before = sites().by_address.upper_bound(address);
    if (before == sites().by_address.begin()) return;
    const auto &[start, site] = *--before;
    if (address - start >= site->size_) return;
    owner_ = site->generator_;
    owner_->members_.push_back(this);
}

} // namespace heddle::detail
