// Keeps one thread from changing Funcs, Params and Buffers while another, without the GIL, compiles or runs them.
// Both guards are made and destroyed with the GIL held, and give it up while they wait.
#pragma once

namespace heddle::python {

/// While one lives, no other thread edits.
class Reading {
public:
    Reading();
    ~Reading();
    Reading(const Reading &) = delete;
    Reading &operator=(const Reading &) = delete;
};

/// Waits until no other thread is reading. None starts for as long as this thread then keeps the GIL.
struct Editing {
    Editing();
};

} // namespace heddle::python
