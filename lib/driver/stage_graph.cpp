#include "driver/stage_graph.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace heddle::driver {

namespace {

using Func = plan::Outline::Func;

constexpr int character_width = 7, box_height = 20, row_pitch = 34, gap = 16;
constexpr size_t longest_label = 28;

/// A Func, or a place where an edge passes through a row.
struct Box {
    size_t row;
    int width;
    std::vector<size_t> above, below;
    int centre = 0;
};

std::string label_of(const std::string &name) {
    size_t end = 0;
    for (size_t count = 0; end < name.size() && count < longest_label; count++)
        end += llvm::getNumBytesForUTF8(static_cast<llvm::UTF8>(name[end]));
    return end < name.size() ? name.substr(0, end) + "..." : name;
}

/// The Funcs' boxes come first. All the long edges from one Func share their way down.
std::vector<Box> make_boxes(const std::vector<Func> &funcs) {
    std::vector<Box> boxes;
    for (const Func &func : funcs) {
        size_t row = 0;
        for (const size_t producer : func.producers) row = std::max(row, boxes[producer].row + 1);
        boxes.push_back({row, static_cast<int>(label_of(func.name).size()) * character_width + gap, {}, {}});
    }
    auto connect = [&](size_t from, size_t to) {
        boxes[from].below.push_back(to);
        boxes[to].above.push_back(from);
    };
    std::map<std::pair<size_t, size_t>, size_t> passages;
    for (const auto [consumer, func] : llvm::enumerate(funcs)) {
        for (const size_t producer : func.producers) {
            size_t last = producer;
            for (size_t row = boxes[producer].row + 1; row < boxes[consumer].row; row++) {
                const auto [passage, is_new] = passages.try_emplace({producer, row}, boxes.size());
                if (is_new) {
                    boxes.push_back({row, 0, {}, {}});
                    connect(last, passage->second);
                }
                last = passage->second;
            }
            connect(last, consumer);
        }
    }
    return boxes;
}

/// Puts each box as near to the middle of its `neighbours` as the others in its row allow.
void place(std::vector<Box> &boxes, std::vector<size_t> &row, std::vector<size_t> Box::*neighbours) {
    for (const size_t i : row) {
        int sum = 0;
        for (const size_t neighbour : boxes[i].*neighbours) sum += boxes[neighbour].centre;
        if (!(boxes[i].*neighbours).empty()) boxes[i].centre = sum / static_cast<int>((boxes[i].*neighbours).size());
    }
    llvm::sort(row, [&](size_t a, size_t b) { return std::pair(boxes[a].centre, a) < std::pair(boxes[b].centre, b); });
    int free_from = INT32_MIN / 2, pushed = 0;
    for (const size_t i : row) {
        const int centre = std::max(boxes[i].centre, free_from + boxes[i].width / 2);
        pushed += centre - std::exchange(boxes[i].centre, centre);
        free_from = centre + boxes[i].width / 2 + gap;
    }
    for (const size_t i : row) boxes[i].centre -= pushed / static_cast<int>(row.size());
}

} // namespace

std::string draw_stage_graph(const std::vector<Func> &funcs, html::Sources &sources) {
    std::vector<Box> boxes = make_boxes(funcs);
    std::vector<std::vector<size_t>> rows;
    for (const auto [i, box] : llvm::enumerate(boxes)) {
        rows.resize(std::max(rows.size(), box.row + 1));
        rows[box.row].push_back(i);
    }
    for (int sweep = 0; sweep < 4; sweep++) {
        for (std::vector<size_t> &row : llvm::reverse(rows)) place(boxes, row, &Box::below);
        for (std::vector<size_t> &row : rows) place(boxes, row, &Box::above);
    }

    auto top = [](const Box &box) { return static_cast<int>(box.row) * row_pitch + 1; };
    int left = INT32_MAX, right = INT32_MIN;
    std::string edges, shapes;
    for (const Box &box : boxes) {
        left = std::min(left, box.centre - box.width / 2 - 1);
        right = std::max(right, box.centre + box.width / 2 + 1);
        const int bottom = top(box) + box_height, middle = bottom + (row_pitch - box_height) / 2;
        if (box.width == 0) edges += fmt::format("M{} {}V{}", box.centre, top(box), bottom);
        for (const size_t next : box.below)
            edges += fmt::format("M{0} {1}C{0} {2} {3} {2} {3} {4}", box.centre, bottom, middle, boxes[next].centre,
                                 top(boxes[next]));
    }
    for (const auto [func, box] : llvm::zip(funcs, boxes)) {
        const char *kind = func.role == Func::Role::Inline     ? "inline"
                           : func.role == Func::Role::Computed ? ""
                                                               : "buffer";
        shapes += fmt::format("<a href=\"{}\"><title>{}</title><rect class=\"{}\" x=\"{}\" y=\"{}\" width=\"{}\" "
                              "height=\"{}\" rx=\"4\"/><text x=\"{}\" y=\"{}\">{}</text></a>\n",
                              func.where.file ? sources.address(func.where) : "#", html::escaped(func.name), kind,
                              box.centre - box.width / 2, top(box), box.width, box_height, box.centre, top(box) + 14,
                              html::escaped(label_of(func.name)));
    }
    return fmt::format("<div class=\"graph\"><svg width=\"{0}\" height=\"{1}\" viewBox=\"{2} 0 {0} {1}\">\n"
                       "<path d=\"{3}\"/>\n{4}</svg></div>\n",
                       right - left, static_cast<int>(rows.size()) * row_pitch, left, edges, shapes);
}

} // namespace heddle::driver
