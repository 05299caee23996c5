// Settings for a viewer of traces, which travel as trace tags: `f.add_trace_tag(config.to_trace_tag())`.
//
// A tag is a word that says what it holds, and then the fields in order, between spaces. A list starts with its length.
#pragma once

#include "HalideRuntime.h"

#include <heddle/error.h>

#include <cmath>
#include <functional>
#include <iostream>
#include <limits>
#include <locale>
#include <sstream>
#include <string>
#include <vector>

namespace Halide::Trace {

using ErrorFunc = std::function<void(const std::string &)>;

inline void default_error(const std::string &message) {
    throw heddle::RuntimeError(heddle::ErrorKind::Argument, message);
}

namespace detail {

inline std::string replaced(std::string text, const std::string &old, const std::string &replacement) {
    for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += replacement.size())
        text.replace(at, old.size(), replacement);
    return text;
}

/// Writes or reads the fields that a structure lists in its `fields`.
template <bool Reads>
class TagFields {
public:
    explicit TagFields(const std::string &text) : stream_(text) {
        stream_.imbue(std::locale::classic());
        if (!Reads) stream_.seekp(0, std::ios::end);
    }

    template <typename... Fields>
    void operator()(Fields &...fields) {
        (visit(fields), ...);
    }
    std::string text() const { return stream_.str(); }
    bool was_whole() { return !stream_.fail() && (stream_.eof() || (stream_ >> std::ws).eof()); }

private:
    template <typename Field>
    void visit(Field &field) {
        if constexpr (!std::is_arithmetic_v<Field>) {
            field.fields(*this);
        } else if constexpr (!Reads) {
            stream_ << ' ' << field;
        } else if (std::is_floating_point_v<Field> && (stream_ >> std::ws).peek() == 'n') {
            stream_.ignore(3); // Streams write "nan", but do not read it.
            field = std::numeric_limits<Field>::quiet_NaN();
        } else {
            stream_ >> field;
        }
    }
    void visit(std::string &text) {
        if constexpr (Reads) {
            stream_ >> text;
            text = text == "\\x00" ? "" : replaced(text, "\\x20", " ");
        } else {
            stream_ << ' ' << (text.empty() ? "\\x00" : replaced(text, " ", "\\x20"));
        }
    }
    void visit(halide_type_t &type) {
        int code = type.code, bits = type.bits, lanes = type.lanes;
        (*this)(code, bits, lanes);
        type = {static_cast<halide_type_code_t>(code), static_cast<uint8_t>(bits), static_cast<uint16_t>(lanes)};
    }
    template <typename Item>
    void visit(std::vector<Item> &items) {
        size_t count = items.size();
        visit(count);
        if (Reads) items.clear();
        for (size_t i = 0; i < count && stream_; i++) visit(Reads ? items.emplace_back() : items[i]);
        if (!Reads) stream_ << ' ';
    }

    std::stringstream stream_;
};

template <typename Config>
struct Tag {
    static bool match(const std::string &tag) { return tag.rfind(Config::tag_start_text(), 0) == 0; }
    std::string to_trace_tag() const {
        TagFields<false> writer(Config::tag_start_text());
        Config(static_cast<const Config &>(*this)).fields(writer);
        return writer.text();
    }

protected:
    void parse(const std::string &tag, const ErrorFunc &error) {
        TagFields<true> reader(match(tag) ? tag.substr(Config::tag_start_text().size()) : "");
        static_cast<Config &>(*this).fields(reader);
        if (!reader.was_whole()) error("The trace tag \"" + tag + "\" is not a whole " + Config::tag_start_text());
    }
};

} // namespace detail

struct Point {
    int x = 0, y = 0;

    Point() = default;
    Point(int across, int down) : x(across), y(down) {}
    template <typename Visit>
    void fields(Visit &visit) {
        visit(x, y);
    }
};

struct Range {
    int min = 0, extent = 0;

    Range() = default;
    Range(int first, int count) : min(first), extent(count) {}
    template <typename Visit>
    void fields(Visit &visit) {
        visit(min, extent);
    }
};

struct Label {
    std::string text;
    Point pos;
    int fade_in_frames = 0;
    float h_scale = 1;

    Label() = default;
    Label(std::string words, const Point &place = {}, int fade_in = 0, float scale = 1)
        : text(std::move(words)), pos(place), fade_in_frames(fade_in), h_scale(scale) {}
    template <typename Visit>
    void fields(Visit &visit) {
        visit(text, pos, fade_in_frames, h_scale);
    }
};

/// How to draw one Func. Each field starts at a value that means "not set".
struct FuncConfig : detail::Tag<FuncConfig> {
    float zoom = -1;
    int load_cost = -1, store_cost = -1;
    Point pos{std::numeric_limits<int>::min(), std::numeric_limits<int>::min()};
    std::vector<Point> strides;
    int color_dim = -2;
    double min = std::numeric_limits<double>::quiet_NaN(), max = std::numeric_limits<double>::quiet_NaN();
    std::vector<Label> labels;
    int blank_on_end_realization = -1;
    uint32_t uninitialized_memory_color = UINT32_MAX;

    FuncConfig() = default;
    explicit FuncConfig(const std::string &tag, const ErrorFunc &error = default_error) { parse(tag, error); }
    static std::string tag_start_text() { return "htv_func_config:"; }
    template <typename Visit>
    void fields(Visit &visit) {
        visit(zoom, load_cost, store_cost, pos, strides, color_dim, min, max, labels, blank_on_end_realization,
              uninitialized_memory_color);
    }
};

struct GlobalConfig : detail::Tag<GlobalConfig> {
    Point frame_size{1920, 1080};
    int decay_factor_during_compute = 1, decay_factor_after_compute = 2;
    int hold_frames = 250, timestep = 10000;
    bool auto_layout = false;
    Point auto_layout_grid{-1, -1}, auto_layout_pad{32, 32};
    uint32_t default_uninitialized_memory_color = UINT32_MAX;

    GlobalConfig() = default;
    explicit GlobalConfig(const std::string &tag, const ErrorFunc &error = default_error) { parse(tag, error); }
    static std::string tag_start_text() { return "htv_global_config:"; }
    template <typename Visit>
    void fields(Visit &visit) {
        visit(frame_size, decay_factor_during_compute, decay_factor_after_compute, hold_frames, timestep, auto_layout,
              auto_layout_grid, auto_layout_pad, default_uninitialized_memory_color);
    }
};

/// The tag that a traced pipeline sends for each of its Funcs.
struct FuncTypeAndDim : detail::Tag<FuncTypeAndDim> {
    std::vector<halide_type_t> types;
    std::vector<Range> dims;

    FuncTypeAndDim() = default;
    explicit FuncTypeAndDim(const std::string &tag, const ErrorFunc &error = default_error) { parse(tag, error); }
    static std::string tag_start_text() { return "func_type_and_dim:"; }
    template <typename Visit>
    void fields(Visit &visit) {
        visit(types, dims);
    }
};

} // namespace Halide::Trace
