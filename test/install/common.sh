# Shared by the scripts here, which work in a scratch folder. Source it.
set -euxo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# prints TEXT COMMAND...: the command succeeds, and its output holds the text.
prints() {
    "${@:2}" >"$scratch/printed" 2>&1 && grep -qF -- "$1" "$scratch/printed" || { cat "$scratch/printed"; return 1; }
}

# refuses TEXT COMMAND...: likewise, but it fails.
refuses() {
    ! "${@:2}" >"$scratch/printed" 2>&1 && grep -qF -- "$1" "$scratch/printed" || { cat "$scratch/printed"; return 1; }
}

# check_product BUILD PHOTOGRAPH: runs what product/ built.
check_product() {
    prints "80 130" "$1/edge"
    "$1/runner" input="$2" bias=-7 output=sharp.png
    [[ $("$1/photograph" "$2" sharp.png) == "0 wrong" ]]
}
