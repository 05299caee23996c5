// The meaning of Op::Random, shared by the compiler and the evaluator so that they agree bit for bit.
#pragma once

#include "lang/function.h"

#include <unordered_map>

namespace heddle::lang {

/// Each Func's place in the pipeline, which no schedule changes: wrappers do not count, and a Func made by rfactor
/// has the place of the one it came from. Every Func with a Random node has an entry.
std::unordered_map<const Function *, int> number_functions(const std::vector<const Function *> &outputs);

/// A Random node as uint32 arithmetic on its own operands, which are kept as they are and may be Random too.
Node expand_random(const Node &random, int place);

} // namespace heddle::lang
