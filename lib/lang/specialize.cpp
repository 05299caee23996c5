#include "lang/specialize.h"

#include "lang/checks.h"
#include "lang/revision.h"
#include "lang/stage_editor.h"
#include "lang/walk.h"

namespace heddle::lang {

namespace {

/// The index of the branch with this condition, which is added if it is new.
int branch_for(const Stage &stage, const char *directive, const Node &condition, const std::string &failure,
               SourceLocation where) {
    StageEditor editor(stage, directive, where);
    Function &function = *Handles::function(stage);
    std::vector<Specialization> &branches = function.stages[Handles::index(stage)].specializations;
    const int parent = Handles::branch(stage);
    for (size_t i = 0; i < branches.size(); i++) {
        if (branches[i].parent != parent) continue;
        if (!branches[i].condition)
            editor.refuse("comes after specialize_fail(), so it could never apply", "Call specialize_fail() last.");
        if (condition && equal(branches[i].condition, condition)) return static_cast<int>(i);
    }
    branches.push_back({parent, condition, editor.schedule(), failure, where});
    function.revision = next_revision();
    return static_cast<int>(branches.size()) - 1;
}

} // namespace

Stage specialize(const Stage &stage, const Expr &condition, SourceLocation where) {
    const std::string what = fmt::format("The condition of {}.specialize()", stage.name());
    const Node node = parameter_expression(condition, ErrorKind::Schedule, what, where);
    if (!node->type.is_bool())
        refuse(ErrorKind::Schedule, where, fmt::format("{} is {}, a {}.", what, to_string(node), to_string(node->type)),
               "Give a comparison, or a Param<bool>.");
    return Handles::stage(Handles::function(stage), Handles::index(stage),
                          branch_for(stage, "specialize", node, "", where));
}

void specialize_fail(const Stage &stage, const std::string &message, SourceLocation where) {
    branch_for(stage, "specialize_fail", nullptr, message, where);
}

} // namespace heddle::lang
