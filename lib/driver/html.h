// The pieces of a web page that has no script and loads nothing. All that a user wrote goes through escaped().
#pragma once

#include "plan/outline.h"

#include <map>

namespace heddle::driver::html {

std::string escaped(std::string_view text);

/// `cells` are markup.
std::string table(const std::vector<std::string> &headings, const std::vector<std::vector<std::string>> &rows);

/// Each line that has deeper ones after it folds them away. The lines' texts are markup.
std::string tree(const std::vector<plan::LoopLine> &lines);
std::string tree_of_listing(const std::string &listing);

/// `body` is markup.
std::string page(const std::string &title, const std::string &body);

/// The user's lines that a page refers to.
class Sources {
public:
    /// Empty if the place is not known.
    std::string address(SourceLocation where);
    std::string link(SourceLocation where);
    /// Those lines, as their files have them now.
    std::string excerpts() const;

private:
    std::map<std::string, std::map<int, size_t>> anchors_;
    size_t count_ = 0;
};

} // namespace heddle::driver::html
