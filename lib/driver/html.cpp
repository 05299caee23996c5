#include "driver/html.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace heddle::driver {

namespace {

constexpr const char *style = R"(:root { color-scheme: light dark; }
body { font: 13px/1.5 monospace; margin: 1em 1em 1em 2.5em; }
div, summary { white-space: pre; }
summary { cursor: pointer; font-weight: bold; list-style-position: outside; }
summary:hover + section { background: #8882; }
)";

size_t depth_of(llvm::StringRef line) {
    return line.size() - line.ltrim(' ').size();
}

} // namespace

std::string listing_as_html(const std::string &title, const std::string &listing) {
    std::string page;
    llvm::raw_string_ostream out(page);
    out << "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>";
    llvm::printHTMLEscaped(title, out);
    out << "</title>\n<style>\n" << style << "</style>\n<body>\n";

    llvm::SmallVector<llvm::StringRef> lines;
    llvm::StringRef(listing).split(lines, '\n', -1, /*KeepEmpty=*/false);
    llvm::SmallVector<size_t> open; // The depths of the folds around the line.
    for (size_t i = 0; i < lines.size(); i++) {
        const size_t depth = depth_of(lines[i]), next = i + 1 < lines.size() ? depth_of(lines[i + 1]) : 0;
        out << (next > depth ? "<details open><summary>" : "<div>");
        llvm::printHTMLEscaped(lines[i], out);
        out << (next > depth ? "</summary><section>\n" : "</div>\n");
        if (next > depth) open.push_back(depth);
        for (; !open.empty() && open.back() >= next; open.pop_back()) out << "</section></details>\n";
    }
    out << "</body>\n</html>\n";
    return page;
}

} // namespace heddle::driver
