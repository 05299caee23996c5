// Builds a module around kernels that are written by hand, so that tests can make faults that no schedule would.
#pragma once

#include "arith/build.h"
#include "driver/inspect.h"
#include "support/catch.h"

#include <numeric>

namespace heddle::ir {

/// The module has an input `in`, which holds 100, 101, ..., and an output `out`, both of `size` int32s.
class Kit {
public:
    explicit Kit(int size = 64) : size_(size) {
        in = add_argument(ArgumentKind::Input, "in");
        out = add_argument(ArgumentKind::Output, "out");
        module_.name = "kit";
        module_.uses_device = true;
        for (int axis = 0; axis < 3; axis++) {
            block_index_[axis] = symbol("block");
            thread_index_[axis] = symbol("thread");
        }
        block_x = block_index_[0]->expr;
        thread = thread_index_[0]->expr;
    }

    Arena &arena() const { return *module_.arena; }
    Expr index(int64_t value) const { return arena().index(value); }
    Expr number(int64_t value) const { return arena().integer(int32_type, value); }
    const Symbol *symbol(const char *name, Type type = index_type) const { return arena().new_symbol(name, type); }

    Buffer *buffer(const char *name, Memory memory, Type type = int32_type, int shared_offset = 0) const {
        Buffer *result = arena().new_buffer(name, type, memory);
        result->alignment = 16;
        if (memory == Memory::Shared) result->shared_offset = index(shared_offset);
        return result;
    }

    static Stmt store(const Buffer *buffer, Expr offset, Expr value) { return make(Store{{{buffer, offset, value}}}); }
    static Stmt barrier() { return make(Barrier{}); }
    Stmt allocate(const Buffer *buffer, int extent, std::vector<Stmt> body) const {
        return make(Allocate{buffer, {index(extent)}, block(std::move(body))});
    }
    template <typename Body>
    Stmt loop(int extent, Body body, LoopKind kind = LoopKind::Serial) const {
        const Symbol *counter = symbol("i");
        return make(For{counter, index(0), index(extent), kind, body(counter->expr)});
    }
    template <typename Update>
    Stmt atomic(const Buffer *buffer, Expr offset, Update update) const {
        const Symbol *old = symbol("old", buffer->type);
        return make(AtomicUpdate{buffer, offset, old, update(old->expr)});
    }
    Stmt launch(int blocks, int threads, Stmt body, int shared_bytes = 1024) const {
        return make(Launch{"probe",
                           block_index_,
                           thread_index_,
                           {index(blocks), index(1), index(1)},
                           {index(threads), index(1), index(1)},
                           index(shared_bytes),
                           std::move(body)});
    }

    /// Returns the output, which starts as zeros.
    std::vector<int> run(Stmt body) {
        module_.body = make(Acquire{in, Side::Device, false, make(Acquire{out, Side::Device, true, std::move(body)})});
        Runtime::Buffer<int> input(size_);
        Runtime::Buffer<int> output(size_);
        std::iota(input.begin(), input.end(), 100);
        output.fill(0);
        driver::run_module(module_, Target("host-cuda-emulate"), {input.raw_buffer(), output.raw_buffer()});
        return {output.begin(), output.end()};
    }

    /// The text of the Device error that running `body` must give.
    std::string report(Stmt body) {
        try {
            run(std::move(body));
        } catch (const RuntimeError &error) {
            CHECK(error.kind() == ErrorKind::Device);
            return error.what();
        }
        return "nothing was reported";
    }

    template <typename Value>
    std::vector<int> expected(Value value) const {
        std::vector<int> values(size_);
        for (int i = 0; i < size_; i++) values[i] = value(i);
        return values;
    }

    Buffer *in, *out;
    Expr block_x, thread;

private:
    Buffer *add_argument(ArgumentKind kind, const char *name) {
        Buffer *result = buffer(name, Memory::Argument);
        result->read_only = kind == ArgumentKind::Input;
        auto field = [&] { return Field{symbol("raw"), symbol("assumed")}; };
        Argument &argument = module_.arguments.emplace_back(Argument{kind, name, int32_type});
        argument.buffer = result;
        argument.dimensions = {{field(), field(), field(), index(0), index(size_ - 1)}};
        argument.used = arena().boolean(true);
        argument.overlap = symbol("overlap");
        argument.misalignment = symbol("misalignment");
        return result;
    }

    int size_;
    Module module_;
    std::array<const Symbol *, 3> block_index_{}, thread_index_{};
};

using Catch::Matchers::ContainsSubstring;

} // namespace heddle::ir
