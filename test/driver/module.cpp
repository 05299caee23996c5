// What a Module says of itself, and the files that it writes or refuses to.
#include "checks.h"
#include "support/c_program.h"

namespace heddle::test {

namespace {

using enum OutputFileType;

const Var x("x");
const Target host("host");

struct Modular : CProgram {
    ImageParam input{Float(32), 1, "input"};
    Func f{"modular"};

    Modular() { f(x) = sin(input(x)); }

    std::string refusal(ErrorKind kind, const std::string &name, const Target &target = host) {
        return message_of<CompileError>(kind, [&] { f.compile_to_static_library(path("f"), {input}, name, target); });
    }
};

} // namespace

TEST_CASE_METHOD(Modular, "a Module lists its function, and later schedules do not reach it") {
    const Module module = f.compile_to_module({input}, "wave", host);
    CHECK(module.name() == "wave");
    CHECK(module.target() == host);
    REQUIRE(module.functions().size() == 1);
    const ModuleFunction function = module.get_function_by_name("wave");
    REQUIRE(function.args.size() == 2);
    CHECK((function.args[0].name == "input" && function.args[0].is_input()));
    CHECK((function.args[1].name == f.name() && function.args[1].is_output() && function.args[1].type == Float(32)));
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { module.get_function_by_name("other"); }),
               ContainsSubstring("It has: \"wave\""));

    f.parallel(x);
    module.compile({{stmt, path("stmt")}, {llvm_assembly, path("ll")}});
    CHECK_THAT(read("stmt"), ContainsSubstring(f.name()) && !ContainsSubstring("parallel"));
    CHECK_THAT(read("ll"), ContainsSubstring("@wave_argv(") && !ContainsSubstring("parallel"));

    Func odd("3 d");
    odd(x) = x;
    CHECK(odd.compile_to_module({}, "", host).name() == "_3_d");
    odd.vectorize(x);
    CHECK_THROWS_AS(odd.compile_to_module({}, "", host), CompileError);
}

TEST_CASE_METHOD(Modular, "linkage chooses the entry points") {
    auto entry_points = [&](LinkageType linkage) {
        Pipeline(f)
            .compile_to_module({input}, "wave", host, linkage)
            .compile({{llvm_assembly, path("ll")}, {c_header, path("h")}});
        std::string found;
        for (const std::string name : {"wave(", "wave_with_context(", "wave_argv(", "wave_metadata("}) {
            const bool is_defined =
                read("ll").find((name[5] == 'm' ? "define ptr @" : "define i32 @") + name) != std::string::npos;
            CHECK(is_defined == (read("h").find(name) != std::string::npos));
            found += is_defined ? '1' : '0';
        }
        return found;
    };
    CHECK(entry_points(LinkageType::ExternalPlusMetadata) == "1111");
    CHECK(entry_points(LinkageType::ExternalPlusArgv) == "1110");
    CHECK(entry_points(LinkageType::External) == "1100");
    CHECK(entry_points(LinkageType::Internal) == "0000");
}

TEST_CASE_METHOD(Modular, "the same pipeline gives the same bytes") {
    Func g;
    g(x) = f(x) + f(x + 1) + ramp(64, "table")(x % 64);
    f.compute_root().gpu_tile(x, Var(), 32);
    g.vectorize(x, 4).parallel(x);
    std::vector<std::string> rounds;
    for (const std::string round : {"a", "b"}) {
        std::map<OutputFileType, std::string> files;
        for (const OutputFileType type : {assembly, bitcode, c_header, object, static_library, stmt_html}) {
            files[type] = path(round + std::to_string(files.size()));
        }
        g.compile_to(files, {input}, "wave", Target("host-cuda"));
        rounds.emplace_back();
        for (const auto &[type, file] : files) rounds.back() += read(file);
        sleep(round == "a" ? 1 : 0); // An archive could hold the time.
    }
    CHECK(rounds[0].size() > 10000);
    CHECK((rounds[0] == rounds[1]));
}

TEST_CASE_METHOD(Modular, "a name or a target that cannot serve is refused, and nothing is written") {
    for (const char *name : {"a-b", "1st", "space::f", "f();"})
        CHECK_THAT(refusal(ErrorKind::Argument, name), ContainsSubstring("not a C identifier"));
    for (const char *name : {"class", "main"})
        CHECK_THAT(refusal(ErrorKind::Argument, name), ContainsSubstring("reserved"));
    for (const char *name : {"free", "heddle_last_error"})
        CHECK_THAT(refusal(ErrorKind::Argument, name), ContainsSubstring("the runtime uses"));
    CHECK_THAT(refusal(ErrorKind::Target, "wave", Target("arm-64-osx")), ContainsSubstring("arm-64-linux"));
    CHECK_THAT(message_of(ErrorKind::Argument,
                          [&] { f.compile_to({{object, path("o")}, {c_source, path("c")}}, {input}, "", host); }),
               ContainsSubstring("static_library"));
    CHECK_THROWS_AS(compile_standalone_runtime({{stmt, path("s")}}, host), CompileError);

    const Module module = f.compile_to_module({input}, "wave", host);
    const auto link = [&](const std::string &name, const Target &target) {
        link_modules("both", {module, f.compile_to_module({input}, name, target)});
    };
    CHECK_THAT(message_of(ErrorKind::Argument, [&] { link("wave_argv", host); }),
               ContainsSubstring("define \"wave_argv\""));
    CHECK_THAT(message_of(ErrorKind::Target, [&] { link("other", host.with_feature(Target::NoAsserts)); }),
               ContainsSubstring("one target"));

    f.gpu_tile(x, Var(), 32);
    CHECK_THAT(refusal(ErrorKind::Target, "wave", Target("host-cuda-emulate")), ContainsSubstring("Remove emulate"));
    CHECK(file_count() == 0);
}

TEST_CASE_METHOD(Modular, "an object for another architecture is written without the runtime") {
    f.compile_to_object(path("arm.o"), {input}, Target("arm-64-linux-no_runtime"));
    constexpr size_t machine_field = 18;
    CHECK(read("arm.o").starts_with("\177ELF"));
    CHECK(read("arm.o")[machine_field] == '\xB7');
}

TEST_CASE_METHOD(Modular, "if one file cannot be written, none is changed") {
    std::ofstream(path("f.h")) << "old";
    std::filesystem::create_symlink("f.h", path("link.h"));
    const Module module = f.compile_to_module({input}, "wave", host);
    std::filesystem::create_directory(path("folder"));
    for (const std::string &bad : {path("no/f.o"), path("folder"), path("f.h"), std::string()}) {
        message_of(ErrorKind::File, [&] { module.compile({{c_header, path("link.h")}, {stmt, bad}}); });
        CHECK(read("f.h") == "old");
        CHECK(file_count() == 3);
    }
    module.compile({{c_header, path("link.h")}});
    CHECK_THAT(read("f.h"), ContainsSubstring("int wave("));
}

TEST_CASE_METHOD(Modular, "in the HTML listing, names stay text") {
    Func marked("<script>&\"");
    marked(x) = f(x);
    marked.compile_to_lowered_stmt(path("page"), {input}, HTML, host);
    const std::string page = read("page");
    CHECK(page.starts_with("<!DOCTYPE html>"));
    CHECK_THAT(page, ContainsSubstring("&lt;script&gt;&amp;&quot;") && !ContainsSubstring("<script") &&
                         !ContainsSubstring("http"));
    auto count = [&](const std::string &tag) {
        int found = 0;
        for (size_t at = page.find(tag); at != std::string::npos; at = page.find(tag, at + 1)) found++;
        return found;
    };
    CHECK(count("<details") > 0);
    CHECK(count("<details") == count("</details>"));
}

} // namespace heddle::test
