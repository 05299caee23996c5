// A line of the user's for errors that arise where no directive or definition is at hand.
#pragma once

#include <heddle/error.h>

namespace heddle {

/// While one lives, this thread's refusals that have no location take its.
class DefaultLocation {
public:
    explicit DefaultLocation(SourceLocation where);
    ~DefaultLocation();
    DefaultLocation(const DefaultLocation &) = delete;
    DefaultLocation &operator=(const DefaultLocation &) = delete;

private:
    SourceLocation outer_;
};

} // namespace heddle
