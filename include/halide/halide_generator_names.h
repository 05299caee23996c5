// Part of Halide.h: the names for generators.
#pragma once

#include <heddle/generator.h>

namespace Halide {

using heddle::AutoschedulerParams;
using heddle::AutoSchedulerResults;
using heddle::create_callable_from_generator;
using heddle::Generator;
using heddle::GeneratorContext;
using heddle::GeneratorInput;
using heddle::GeneratorOutput;
using heddle::GeneratorParam;
using heddle::GeneratorParamsMap;
using heddle::load_plugin;

namespace Internal {
using AbstractGenerator = heddle::GeneratorBase;
using AbstractGeneratorPtr = std::unique_ptr<AbstractGenerator>;
using heddle::ArgInfoDirection;
using heddle::ArgInfoKind;
using heddle::generate_filter_main;
using heddle::GeneratorBase;
using heddle::GeneratorFactory;
using heddle::GeneratorRegistry;
using heddle::RegisterGenerator;
} // namespace Internal

} // namespace Halide

// A third argument names a C++ stub, which Heddle does not write.
#define HALIDE_REGISTER_GENERATOR(...) HEDDLE_REGISTER_FIRST_TWO(__VA_ARGS__, unused)
#define HEDDLE_REGISTER_FIRST_TWO(class_name, name, ...) HEDDLE_REGISTER_GENERATOR(class_name, name)
#define HALIDE_REGISTER_GENERATOR_ALIAS HEDDLE_REGISTER_GENERATOR_ALIAS
