// The CPU back ends recognise the distance between two unsigned numbers. Where they have no instruction for it, and can
// tell which number is the larger, they take the signed abs() of the difference, which is wrong if its top bit is set.
// So such distances are spelled in a way that they do not recognise:
//
//   umax(a, b) - umin(a, b)   ->   ((a - b) ^ m) - m, where m is all ones if a < b
#pragma once

namespace llvm {
class Function;
class TargetMachine;
} // namespace llvm

namespace heddle::codegen {

void respell_wide_distances(llvm::Function &function, const llvm::TargetMachine &machine);

} // namespace heddle::codegen
