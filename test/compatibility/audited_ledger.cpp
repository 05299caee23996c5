// Runs account balances over a list of transactions, logging overdrafts and rejecting bad input through per-call
// handlers.
#include "Halide.h"
#include "common.h"

#include <string>

using namespace Halide;
using namespace compat;

namespace {

struct Audit : JITUserContext {
    std::string log, errors;
    int fee = 0;

    Audit() {
        handlers.custom_print = [](JITUserContext *self, const char *text) { static_cast<Audit *>(self)->log += text; };
        handlers.custom_error = [](JITUserContext *self, const char *text) {
            static_cast<Audit *>(self)->errors += text;
        };
    }
    JITUserContext *context() { return this; }
    bool mentions(const char *text) const { return errors.find(text) != std::string::npos; }
};

template <typename Error, typename Action>
bool throws(Action action) {
    try {
        action();
    } catch (const Error &) {
        return true;
    }
    return false;
}

} // namespace

extern "C" HALIDE_EXPORT_SYMBOL int audited_ledger_fee(JITUserContext *context, int amount) {
    return amount < 0 ? static_cast<Audit *>(context)->fee : 0;
}

namespace {
HalideExtern_2(int, audited_ledger_fee, JITUserContext *, int);
} // namespace

int main() {
    const int accounts = 5, count = 41;
    ImageParam owner(Int(32), 1, "owner"), amount(Int(32), 1, "amount");
    Param<int64_t> opening("opening");
    opening.set_range(cast<int64_t>(0), cast<int64_t>(1000000));
    Var account("account");

    RDom r(0, amount.width(), "r");
    Expr who =
        clamp(require(owner(r) >= 0 && owner(r) < accounts, owner(r), "unknown account", owner(r), "in entry", r), 0,
              accounts - 1);
    Func balance("balance"), statement("statement");
    balance(account) = opening;
    Expr after = balance(who) + amount(r) - audited_ledger_fee(user_context_value(), amount(r));
    balance(who) = print_when(after < 0 && balance(who) >= 0, after, "overdraft on account", who, "at entry", r);
    statement(account) = print(balance(account), "closes account", cast<uint8_t>(account));
    balance.compute_root();

    Pipeline ledger(statement);
    ledger.add_requirement(owner.width() == amount.width(), "columns differ in length:", owner.width(), amount.width());
    Callable run = ledger.compile_to_callable({owner, amount, opening});

    Buffer<int> owners = noise<int>({count}, 48, 0, accounts - 1), amounts = noise<int>({count}, 49, -900, 800);
    Buffer<int64_t> closing(accounts);
    for (int fee : {0, 150}) {
        Audit audit;
        audit.fee = fee;
        const int status = run(audit.context(), owners, amounts, int64_t{700}, closing);
        std::printf("fee %d, status %d\n%s", fee, status, audit.log.c_str());
        digest("closing", closing);
    }

    Audit negative, uneven, stranger, mistyped;
    confirm("negative opening refused",
            run(negative.context(), owners, amounts, int64_t{-1}, closing) == halide_error_code_param_too_small);
    Buffer<int> shorter = amounts.cropped(0, 0, count - 1);
    confirm("uneven columns refused", run(uneven.context(), owners, shorter, int64_t{0}, closing) != 0);
    confirm("with our message", uneven.mentions("columns differ in length: 41 40"));
    Buffer<float> floats(count);
    confirm("wrong type refused", run(mistyped.context(), owners, floats, int64_t{0}, closing) != 0);
    owners(17) = 9;
    confirm("unknown account refused",
            run(stranger.context(), owners, amounts, int64_t{0}, closing) == halide_error_code_requirement_failed);
    confirm("with our message", stranger.mentions("unknown account 9 in entry 17"));

    // With no handler, mistakes arrive as exceptions.
    if (exceptions_enabled()) {
        Func ahead = lambda(account, amounts(account + 1));
        confirm("reading past the end throws", throws<RuntimeError>([&] { ahead.realize({count}); }));
        Func unbounded = lambda(account, amounts(owners(account) * account));
        confirm("an unbounded index throws", throws<Error>([&] { unbounded.realize({count}); }));
        confirm("a late definition throws", throws<CompileError>([&] { balance(account) += 1; }));
    }
    return 0;
}
