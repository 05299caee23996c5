#!/bin/bash
# pasted.sh COMPILER FLAG...: the autoscheduler's printed schedules, pasted into a program, give the same lowered code.
source "$(dirname "$0")/common.sh"

mkdir chosen pasted
for definition in CHOSEN PASTED; do
    "$1" -std=c++20 -Wall -Werror -I. -I"$here/../../apps" -D$definition "$here/pasted.cpp" -o program "${@:2}"
    ./program
done
# Checks name the line of their directive.
sed -Ei 's/[^ "]+:[0-9]+//g' chosen/* pasted/*
diff -r chosen pasted
grep -q parallel chosen/blur_cpu
