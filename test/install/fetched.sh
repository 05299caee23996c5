#!/bin/bash
# fetched.sh PHOTOGRAPH [CMAKE OPTION...]: builds product/ with this checkout's last commit, through FetchContent. That
# builds the compiler again, so tools/check leaves it out.
photograph=$(realpath "$1")
source "$(dirname "$0")/common.sh"

cmake -G Ninja -S "$here/product" -B product -DREPOSITORY="file://$(git -C "$here" rev-parse --show-toplevel)" \
    -DCOMMIT="$(git -C "$here" rev-parse HEAD)" "${@:2}"
cmake --build product
check_product product "$photograph"
