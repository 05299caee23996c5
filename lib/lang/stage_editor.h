// The steps that every loop directive is made of.
#pragma once

#include "lang/function.h"

#include <heddle/stage.h>

namespace heddle::lang {

/// Works on a copy of a stage's schedule, so that a directive of several steps takes effect whole or not at all.
class StageEditor {
public:
    StageEditor(const Stage &stage, const char *directive, SourceLocation where);

    void split(const std::string &whole, const std::string &outer, const std::string &inner, const Expr &factor,
               TailStrategy tail);
    void fuse(const std::string &inner, const std::string &outer, const std::string &fused);
    void rename(const std::string &old_name, const std::string &new_name);
    void reorder(const std::vector<std::string> &innermost_first);
    void set_kind(const std::string &loop, ir::LoopKind kind);
    /// Adds a loop of one iteration just inside Var::outermost().
    void add_outer_loop(const std::string &name, ir::LoopKind kind);
    void check_device(DeviceAPI device) const;

    /// `wanted`, numbered if the stage has such a loop.
    std::string unused_name(const std::string &wanted) const;
    StageSchedule &schedule() { return schedule_; }
    [[noreturn]] void refuse(const std::string &cause, const std::string &remedy) const;
    void commit();

private:
    StageSchedule &edited();
    bool has_loop(const std::string &name) const;
    void check_unused(const std::string &name) const;
    int add_variable(const std::string &name, bool is_reduction);
    Tail checked_tail(TailStrategy tail) const;

    Function &function_;
    int stage_, branch_;
    std::string what_; ///< "f.update(0).split()"
    SourceLocation where_;
    StageSchedule schedule_;
};

} // namespace heddle::lang
