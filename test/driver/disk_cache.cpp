// Compiled code that is kept on disk.
#include "driver/disk_cache.h"

#include "checks.h"
#include "support/c_program.h"

#include <sys/wait.h>

namespace heddle::test {
namespace {

namespace fs = std::filesystem;

struct CacheFolder : CProgram {
    ImageParam input{Int(32), 1, "input"};
    Var x;
    Func f = lambda(x, input(x) * 3);

    CacheFolder() { setenv("HEDDLE_CACHE_DIR", path("new/cache").c_str(), 1); }
    ~CacheFolder() {
        setenv("HEDDLE_CACHE_DIR", "", 1);
        unsetenv("HEDDLE_CACHE_MB");
    }
    int compile_and_run(const char *target = "host") {
        Buffer<int> out(16);
        f.compile_to_callable({input}, Target(target))(ramp(16), out);
        return out(5);
    }
    std::vector<std::string> entries() const {
        std::vector<std::string> names;
        for (const auto &entry : fs::recursive_directory_iterator(path("new")))
            if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(path("")));
        return names;
    }
    /// It changes when the entry is written again.
    std::string inode() const { return shell("stat -c %i " + entries().at(0)); }
};

TEST_CASE_METHOD(CacheFolder, "code is kept on disk, privately, by pipeline and target") {
    CHECK(compile_and_run() == 15);
    const std::string first = inode();
    CHECK(compile_and_run() == 15);
    CHECK(inode() == first);
    CHECK(shell("stat -c %a new/cache new/cache/* new/cache/*/* | xargs") == "700 700 600\n");
    CHECK(compile_and_run("host-fast_math") == 15);
    f.vectorize(x, 8);
    CHECK(compile_and_run() == 15);
    CHECK(entries().size() == 3);
}

TEST_CASE_METHOD(CacheFolder, "a damaged entry of the cache is compiled again") {
    compile_and_run();
    const std::string name = entries().at(0), whole = read(name);
    const std::string damage = GENERATE("truncate -s 0", "truncate -s 20", "truncate -s -1", "truncate -s 40G",
                                        "sed -i s/ELF/ELG/", "sed -i 1s/1/2/", "chmod 666", "ln -sf /dev/zero");
    REQUIRE(shell(damage + ' ' + name).empty());
    CHECK(compile_and_run() == 15);
    CHECK(shell("stat -c '%a %F' " + name) == "600 regular file\n");
    CHECK((read(name) == whole));
}

TEST_CASE_METHOD(CacheFolder, "a cache folder that is unusable, or that others can write, is passed over") {
    REQUIRE(shell(GENERATE("mkdir -p new/cache && chmod 777 new/cache", "mkdir new && ln -s absent/deeper new/cache"))
                .empty());
    CHECK(compile_and_run() == 15);
    CHECK(entries().empty());
}

TEST_CASE_METHOD(CacheFolder, "the cache keeps to its size, by removing what was used longest ago") {
    setenv("HEDDLE_CACHE_MB", "1", 1);
    const driver::DiskCache cache = driver::DiskCache::open().value();
    auto key = [](char last) { return std::string(63, 'a') + last; };
    const std::string contents(20000, 'x');
    for (const char last : {'0', '1', '2'}) cache.write(key(last), contents);
    REQUIRE(
        shell(
            "echo mine > new/cache/a/notes && touch -d yesterday new/cache/a/* && touch -d '1 hour ago' new/cache/a/*2")
            .empty());
    CHECK(cache.read(key('0')).has_value());
    cache.write(key('3'), contents);
    cache.write(key('4'), std::string(70000, 'x'));
    CHECK(shell("ls new/cache/a | rev | cut -c1 | xargs") == "0 2 3 s\n");
    fs::rename(path("new/cache/a/" + key('3')), path("new/cache/a/" + key('5')));
    CHECK_FALSE(cache.read(key('5')));
}

TEST_CASE_METHOD(CacheFolder, "processes share the cache while they write it") {
    const driver::DiskCache cache = driver::DiskCache::open().value();
    const std::string key = driver::DiskCache::key_of({"shared"});
    cache.write(key, std::string(100000, 'a'));
    for (char own = 'b'; own < 'f'; own++) {
        if (fork() != 0) continue;
        for (int i = 0; i < 100; i++) {
            cache.write(key, std::string(100000, own));
            const std::string seen = cache.read(key).value_or("?");
            if (seen != std::string(100000, seen[0])) _exit(1);
        }
        _exit(0);
    }
    for (int status = 0; wait(&status) > 0;) CHECK(status == 0);
    CHECK(entries().size() == 1);
}

} // namespace
} // namespace heddle::test
