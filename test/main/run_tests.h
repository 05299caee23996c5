#pragma once

namespace heddle::test {

/// Runs Catch2 on a command line. Returns 0, 1 if anything failed, or 77 if every test case that ran was skipped.
int run_tests(int argc, char **argv);

} // namespace heddle::test
