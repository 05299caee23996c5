// Debian's libjpeg.a is built for executables: its one use of stderr cannot be linked into a shared library. That use
// is in a message handler that jpeg.cpp replaces, so the linker's --wrap points it here instead.
void *__wrap_stderr; // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
