#include "support/catch.h"

#include "arith/build.h"
#include "ir/verify.h"

using namespace heddle::ir;

namespace {

class Verified {
public:
    Module module;
    Arena &arena = *module.arena;
    const Symbol *thread = arena.new_symbol("thread", index_type, {0, 31});
    Buffer *scratch = arena.new_buffer("scratch", int32_type, Memory::Stack);

    Stmt store(Expr value) const {
        return make(Allocate{scratch, {arena.index(1)}, make(Store{{{scratch, arena.index(0), value}}})});
    }

    Stmt kernel(Stmt body) {
        auto unused = [&] { return arena.new_symbol("unused", index_type, {0, 0}); };
        Expr one = arena.index(1);
        return make(Launch{"kernel",
                           {unused(), unused(), unused()},
                           {thread, unused(), unused()},
                           {one, one, one},
                           {arena.index(32), one, one},
                           arena.index(0),
                           std::move(body)});
    }

    /// Empty if there is none.
    std::string complaint(Stmt body) {
        module.body = std::move(body);
        try {
            verify(module);
        } catch (const heddle::InternalError &error) {
            return error.what();
        }
        return "";
    }

    bool says(Stmt body, const char *text) { return complaint(std::move(body)).find(text) != std::string::npos; }
};

} // namespace

TEST_CASE_METHOD(Verified, "the verifier refuses barriers and shuffles that some threads miss") {
    Stmt shuffled = store(shuffle(cast(int32_type, thread->expr), arena.index(3), 32));
    CHECK(complaint(kernel(block({make(Barrier{}), shuffled}))) == "");
    CHECK(says(kernel(guard(lt(thread->expr, 5), make(Barrier{}))), "not every thread reaches a barrier"));
    CHECK(says(kernel(guard(lt(thread->expr, 5), shuffled)), "not every thread reaches a shuffle"));
    const Symbol *counter = arena.new_symbol("i");
    CHECK(says(kernel(make(For{counter, arena.index(0), thread->expr, LoopKind::Serial, make(Barrier{})})), "barrier"));
}

TEST_CASE_METHOD(Verified, "the verifier refuses wrong types, scopes and lifetimes") {
    CHECK(says(store(arena.real(float32_type, 1)), "mistyped store"));
    CHECK(says(store(cast(int32_type, thread->expr)), "out of scope"));
    CHECK(says(as<Allocate>(store(arena.integer(int32_type, 1)))->body, "outside the lifetime"));
}
