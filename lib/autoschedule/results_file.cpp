#include "autoschedule/results_file.h"

#include "driver/write_files.h"
#include "support/diagnostics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <unistd.h>

namespace heddle::autoschedule {

namespace json = llvm::json;

namespace {

constexpr int64_t format_version = 1;
constexpr const char *format_name = "heddle tuning results";
constexpr uint64_t largest_file = 64 << 20;
constexpr int deepest_nesting = 64; ///< The parser recurses.
constexpr llvm::StringRef loop_kinds = "drp", roles = "fpw";

std::string spell(const StageName &name) {
    return fmt::format("{}{}.{}", roles[size_t(name.role)], name.func, name.stage);
}

/// "f2.0 split d0 d0 d0i 32 guarded", "f1.0 compute_at f2.0 d1i".
std::string spell(const Directive &directive) {
    std::string text = spell(directive.subject) + " " + name_of(directive.verb);
    if (directive.host.func >= 0) text += " " + spell(directive.host);
    for (const LoopName &loop : directive.loops) {
        text += fmt::format(" {}{}", loop_kinds[size_t(loop.kind)], loop.position);
        if (loop.suffix) text += loop.suffix;
    }
    if (directive.factor) text += " " + std::to_string(directive.factor);
    return directive.is_guarded ? text + " guarded" : text;
}

std::optional<StageName> parse_stage(llvm::StringRef word) {
    const size_t role = roles.find(word[0]);
    if (role == llvm::StringRef::npos) return {};
    StageName name{0, 0, StageName::Role(role)};
    const auto [func, stage] = word.substr(1).split('.');
    if (!llvm::to_integer(func, name.func, 10) || !llvm::to_integer(stage, name.stage, 10)) return {};
    return name;
}

std::optional<Directive> parse_directive(llvm::StringRef text) {
    llvm::SmallVector<llvm::StringRef> words;
    text.split(words, ' ', -1, /*KeepEmpty=*/false);
    const auto subject = words.size() < 2 ? std::nullopt : parse_stage(words[0]);
    const auto verb = subject ? verb_named(words[1]) : std::nullopt;
    if (!subject || !verb) return {};
    Directive directive{*subject, *verb};
    for (llvm::StringRef word : llvm::drop_begin(words, 2)) {
        if (const size_t kind = loop_kinds.find(word[0]); const auto host = parse_stage(word)) {
            directive.host = *host;
        } else if (kind != llvm::StringRef::npos) {
            LoopName &loop = directive.loops.emplace_back(LoopName::Kind(kind));
            word = word.drop_front();
            if (word.consumeInteger(10, loop.position)) return {};
            if (!word.empty() && llvm::isLower(word[0])) loop.suffix = word[0];
        } else if (word == "guarded") {
            directive.is_guarded = true;
        } else if (!llvm::to_integer(word, directive.factor, 10)) {
            return {};
        }
    }
    return spell(directive) == text ? std::optional(directive) : std::nullopt;
}

bool is_too_deep(llvm::StringRef text) {
    int depth = 0;
    bool is_in_string = false;
    for (size_t i = 0; i < text.size() && depth <= deepest_nesting; i++) {
        if (text[i] == '\\')
            i++;
        else if (text[i] == '"')
            is_in_string = !is_in_string;
        else if (!is_in_string)
            depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
    }
    return depth > deepest_nesting;
}

class ResultsFile {
public:
    ResultsFile(const std::string &path, SourceLocation where) : path_(path), where_(where) {
        uint64_t size = 0;
        if (!llvm::sys::fs::exists(path)) return;
        if (llvm::sys::fs::file_size(path, size) || !llvm::sys::fs::is_regular_file(path) || size > largest_file)
            reject("it is no regular file of at most 64 MiB");
        const auto contents = llvm::MemoryBuffer::getFile(path, false, true, /*IsVolatile=*/true);
        if (!contents) reject(contents.getError().message());
        llvm::StringRef text = (*contents)->getBuffer();
        text.consume_front("\xEF\xBB\xBF"); // Some editors add this.
        if (!text.trim().empty()) parse(text);
    }

    json::Object *find(const ResultKey &key) {
        for (json::Value &entry : results()) {
            json::Object *fields = entry.getAsObject();
            if (fields->getString("pipeline") == key.pipeline && fields->getString("device") == key.device)
                return fields;
        }
        return nullptr;
    }

    Script script_of(const json::Object &entry) const {
        const json::Array *lines = entry.getArray("schedule");
        if (!lines) reject("a result has no schedule");
        Script script;
        for (const json::Value &line : *lines) {
            const std::optional<Directive> directive = parse_directive(line.getAsString().value_or(""));
            if (!directive) reject(fmt::format("directive {} of a schedule means nothing", script.size() + 1));
            script.push_back(*directive);
        }
        return script;
    }

    json::Array &results() { return *root_.getArray("results"); }

    void write() {
        std::string text;
        llvm::raw_string_ostream stream(text);
        json::OStream(stream, 2).value(std::move(root_));
        driver::write_files({{path_, text + "\n"}}, where_);
    }

private:
    [[noreturn]] void reject(const std::string &cause) const {
        refuse(ErrorKind::File, where_, fmt::format("Cannot use the tuning results in \"{}\": {}.", path_, cause),
               "The file is left as it is. Restore it, move it away, or name another.");
    }

    void parse(llvm::StringRef text) {
        if (is_too_deep(text)) reject("it is nested too deeply");
        llvm::Expected<json::Value> parsed = json::parse(text);
        if (!parsed) reject("it is damaged at " + llvm::toString(parsed.takeError()));
        json::Object *root = parsed->getAsObject();
        if (!root || root->getString("format") != format_name) reject("it is some other kind of file");
        if (const int64_t version = root->getInteger("version").value_or(0); version != format_version)
            reject(fmt::format("it has version {}, and this Heddle reads version {}", version, format_version));
        if (!root->getArray("results")) reject("it has no list of results");
        root_ = std::move(*root);
        for (const json::Value &entry : results()) {
            const json::Object *fields = entry.getAsObject();
            if (!fields || !fields->getString("pipeline") || !fields->getString("device"))
                reject("a result names no pipeline or no device");
            script_of(*fields);
        }
    }

    std::string path_;
    SourceLocation where_;
    json::Object root_{{"format", format_name}, {"version", format_version}, {"results", json::Array()}};
};

/// On the file's folder, since the file itself is replaced.
class FolderLock {
public:
    explicit FolderLock(const std::string &path)
        : descriptor_(open(std::filesystem::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC)) {
        while (descriptor_ >= 0 && flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
        }
    }
    ~FolderLock() {
        if (descriptor_ >= 0) close(descriptor_);
    }
    FolderLock(const FolderLock &) = delete;
    FolderLock &operator=(const FolderLock &) = delete;

private:
    int descriptor_;
};

} // namespace

std::optional<Script> load_result(const std::string &path, const ResultKey &key, SourceLocation where) {
    ResultsFile file(path, where);
    const json::Object *entry = file.find(key);
    return entry ? std::optional(file.script_of(*entry)) : std::nullopt;
}

void store_result(const std::string &path, const ResultKey &key, const std::string &name, const Script &script,
                  double microseconds, SourceLocation where) {
    json::Array lines;
    for (const Directive &directive : script) lines.push_back(spell(directive));
    json::Object entry{{"pipeline", key.pipeline},
                       {"device", key.device},
                       {"name", json::isUTF8(name) ? name : json::fixUTF8(name)},
                       {"nanoseconds", int64_t(microseconds * 1000)},
                       {"schedule", std::move(lines)}};
    const FolderLock lock(path);
    ResultsFile file(path, where);
    if (json::Object *old = file.find(key))
        *old = std::move(entry);
    else
        file.results().push_back(std::move(entry));
    file.write();
}

} // namespace heddle::autoschedule
