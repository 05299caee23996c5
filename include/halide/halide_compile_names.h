// Part of Halide.h: the names for compiling and running.
#pragma once

#include <heddle/filter_metadata.h>
#include <heddle/heddle.h>

namespace Halide {

using heddle::compile_multitarget;
using heddle::compile_standalone_runtime;
using heddle::ExternCFunction;
using heddle::ExternSignature;
using heddle::JITExtern;
using heddle::JITHandlers;
using heddle::link_modules;
using heddle::LinkageType;
using heddle::Module;
using heddle::ModuleFactory;
using heddle::OutputFileType;

namespace Internal {
using Function = heddle::FuncHandle;
using LoweredArgument = heddle::Argument;
using LoweredFunc = heddle::ModuleFunction;
} // namespace Internal

} // namespace Halide
