// Builds an ir::Module by hand, and runs it on flat arrays that end at an unmapped page.
#pragma once

#include "arith/build.h"
#include "driver/executable.h"
#include "evaluate/scalar.h"
#include "ir/module.h"

#include <deque>
#include <functional>

namespace heddle::test {

inline constexpr ir::Type u8{ir::TypeCode::UInt, 8}, u16{ir::TypeCode::UInt, 16}, u32{ir::TypeCode::UInt, 32},
    u64{ir::TypeCode::UInt, 64}, i8{ir::TypeCode::Int, 8}, i16{ir::TypeCode::Int, 16}, i32{ir::TypeCode::Int, 32},
    i64{ir::TypeCode::Int, 64}, f16{ir::TypeCode::Float, 16}, bf16{ir::TypeCode::BFloat, 16},
    f32{ir::TypeCode::Float, 32}, f64{ir::TypeCode::Float, 64};

/// Where a test runs.
struct Place {
    std::string name;
    driver::Machine machine;

    bool is_gpu() const { return machine.device != driver::Device::None; }
};

/// This CPU as it is and as its architecture's baseline.
std::vector<Place> cpus();
/// The emulator, and a GPU if there is one.
std::vector<Place> gpus();
std::vector<Place> all_places();

class Array {
public:
    Array(ir::Buffer *buffer, int count);
    ~Array();
    Array(const Array &) = delete;
    Array &operator=(const Array &) = delete;

    ir::Expr operator()(ir::Expr offset, ir::Expr mask = {}) const { return ir::load(buffer, offset, mask); }
    ir::Stmt store(ir::Expr offset, ir::Expr value) const { return ir::make(ir::Store{{{buffer, offset, value}}}); }

    reference::Scalar at(int64_t i) const;
    void set(int64_t i, reference::Scalar value);
    int64_t number(int64_t i) const { return static_cast<int64_t>(reference::to_real(at(i))); }
    /// Element i becomes value(i), converted.
    Array &fill(const std::function<int64_t(int64_t)> &value);

    ir::Buffer *const buffer;
    const int count;
    std::byte *data;

private:
    std::byte *mapping_;
    size_t mapped_bytes_;
};

class Program {
public:
    using Body = std::function<ir::Stmt(ir::Expr)>;

    ir::Module module;

    ir::Expr index(int64_t value) { return module.arena->index(value); }
    Array &input(ir::Type type, int count) { return add_array(ir::ArgumentKind::Input, type, count); }
    /// Starts as zeros.
    Array &output(ir::Type type, int count) { return add_array(ir::ArgumentKind::Output, type, count); }
    /// An index whose value the compiler does not know.
    ir::Expr parameter(int32_t value, ir::Range range = {-(1 << 24), 1 << 24});

    ir::Stmt loop(ir::LoopKind kind, ir::Expr extent, const Body &body);
    ir::Stmt serial(int extent, const Body &body) { return loop(ir::LoopKind::Serial, index(extent), body); }
    ir::Stmt vector(int lanes, const Body &body) { return loop(ir::LoopKind::Vectorized, index(lanes), body); }
    /// `body` gets the indices of the block, which lies along `axis`, and of the thread.
    ir::Stmt launch(ir::Expr blocks, int threads, const std::function<ir::Stmt(ir::Expr, ir::Expr)> &body,
                    int shared_bytes = 0, int axis = 0);
    /// `body` itself on a CPU, and a kernel of one thread on a GPU.
    ir::Stmt on(const Place &place, const ir::Stmt &body);

    /// Returns the entry's status. For a GPU, also checks that the PTX assembles.
    int run(const Place &place, const ir::Stmt &body, heddle_context context = {});
    std::string assembly(const codegen::Options &options, const ir::Stmt &body);
    std::string ptx(const ir::Stmt &body, int capability = 90, bool fast_math = false);

private:
    Array &add_array(ir::ArgumentKind kind, ir::Type type, int count);
    void set_body(const ir::Stmt &body);

    std::deque<Array> arrays_;
    std::deque<int32_t> scalars_;
};

codegen::Options x86(const std::string &cpu);
codegen::Options arm();
int occurrences(const std::string &text, const std::string &part);

} // namespace heddle::test
