#include "driver/html.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace heddle::driver::html {

namespace {

constexpr const char *style = R"(:root { color-scheme: light dark; --accent: #3b7dc4; --faint: #8883; }
body { font: 14px/1.45 system-ui, sans-serif; margin: 1.5em 2em; }
h1 { margin-bottom: 0; } h1 + p { margin-top: 0; }
h2 { border-bottom: 1px solid var(--faint); margin-top: 1.5em; }
nav a { margin-right: 1em; }
a { color: var(--accent); text-decoration: none; }
pre, .tree, td { font: 13px/1.5 ui-monospace, monospace; }
pre, .tree { overflow: auto; max-height: 60em; }
.graph { overflow: auto; }
.tree { padding-left: 1.5em; }
.tree div, .tree summary { white-space: pre; }
.tree summary { cursor: pointer; list-style-position: outside; }
.tree summary:hover + section { background: #8881; }
.tree a { font-size: 11px; }
table { border-collapse: collapse; margin-bottom: 1em; }
th, td { border-bottom: 1px solid var(--faint); padding: .15em 1.5em .15em 0; text-align: left; vertical-align: top; }
meter { width: 8em; }
mark, :target:is(tr) { background: #f5b94266; color: inherit; }
svg text { font: 12px ui-monospace, monospace; fill: CanvasText; text-anchor: middle; }
svg path { fill: none; stroke: #8889; }
svg rect { fill: color-mix(in srgb, var(--accent) 25%, Canvas); stroke: var(--accent); }
svg rect.inline { fill: Canvas; stroke: #888; stroke-dasharray: 3; }
svg rect.buffer { fill: color-mix(in srgb, #5a9e4b 30%, Canvas); stroke: #5a9e4b; }
)";

} // namespace

std::string escaped(std::string_view text) {
    std::string result;
    llvm::raw_string_ostream out(result);
    llvm::printHTMLEscaped(text, out);
    return result;
}

std::string table(const std::vector<std::string> &headings, const std::vector<std::vector<std::string>> &rows) {
    if (rows.empty()) return "";
    std::string text = "<table><tr><th>" + llvm::join(headings, "<th>");
    for (const std::vector<std::string> &row : rows) text += "\n<tr><td>" + llvm::join(row, "<td>");
    return text + "</table>\n";
}

std::string tree(const std::vector<plan::LoopLine> &lines) {
    std::string text = "<div class=\"tree\">";
    llvm::SmallVector<size_t> open; // The depths of the folds around the line.
    for (size_t i = 0; i < lines.size(); i++) {
        const size_t depth = lines[i].depth, next = i + 1 < lines.size() ? lines[i + 1].depth : 0;
        text += next > depth ? "<details open><summary>" : "<div>";
        text += std::string(2 * depth, ' ') + lines[i].text;
        text += next > depth ? "</summary><section>\n" : "</div>\n";
        if (next > depth) open.push_back(depth);
        for (; !open.empty() && open.back() >= next; open.pop_back()) text += "</section></details>\n";
    }
    return text + "</div>\n";
}

std::string tree_of_listing(const std::string &listing) {
    std::vector<plan::LoopLine> lines;
    for (const llvm::StringRef line : llvm::split(listing, '\n'))
        if (!line.empty()) lines.push_back({(line.size() - line.ltrim(' ').size()) / 2, escaped(line.ltrim(' ')), {}});
    return tree(lines);
}

std::string page(const std::string &title, const std::string &body) {
    return fmt::format("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>{}</title>\n"
                       "<style>\n{}</style>\n<body>\n{}</body>\n</html>\n",
                       escaped(title), style, body);
}

std::string Sources::address(SourceLocation where) {
    if (!where.file) return "";
    const auto [anchor, is_new] = anchors_[where.file].try_emplace(where.line, count_);
    count_ += is_new;
    return fmt::format("#line{}", anchor->second);
}

std::string Sources::link(SourceLocation where) {
    if (!where.file) return "";
    return fmt::format("<a href=\"{}\">{}:{}</a>", address(where), escaped(llvm::sys::path::filename(where.file)),
                       where.line);
}

std::string Sources::excerpts() const {
    std::string text;
    for (const auto &[file, anchors] : anchors_) {
        std::unique_ptr<llvm::MemoryBuffer> contents;
        if (llvm::sys::fs::is_regular_file(file))
            if (auto read = llvm::MemoryBuffer::getFile(file)) contents = std::move(*read);
        llvm::SmallVector<llvm::StringRef> lines;
        if (contents) contents->getBuffer().split(lines, '\n');
        text += fmt::format("<h3>{}</h3>\n<table>", escaped(file));
        for (const auto &[line, anchor] : anchors) {
            const bool is_there = line >= 1 && line <= std::ssize(lines);
            text += fmt::format("<tr id=\"line{}\"><td>{}<td>{}\n", anchor, line,
                                is_there ? escaped(lines[line - 1].trim()) : "(the file could not be read)");
        }
        text += "</table>\n";
    }
    return text;
}

} // namespace heddle::driver::html
