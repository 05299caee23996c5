#include "evaluate/evaluator.h"

#include "evaluate/steps.h"
#include "lang/random.h"
#include "support/diagnostics.h"

#include <heddle/buffer.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <fmt/format.h>
#include <unordered_map>
#include <unordered_set>

namespace heddle::reference {
namespace {

using ir::Op;

struct PointHash {
    size_t operator()(const Point &point) const {
        size_t hash = 0;
        for (const int32_t coordinate : point) hash = hash * 1000003 + static_cast<uint32_t>(coordinate);
        return hash;
    }
};

struct Value {
    Scalar scalar;
    bool wrapped = false; ///< An int32 that differs from the exact result by a multiple of 2^32.
    bool undefined = false;

    int32_t as_int() const { return static_cast<int32_t>(scalar.bits); }
};

using Tuple = std::vector<Value>;

struct Stage {
    const lang::Function *function;
    Stage *previous;
    Steps steps;
    std::unordered_map<Point, Tuple, PointHash> stored;
    /// The points that share their pure coordinates are a slice, named by the one whose other coordinates are 0.
    std::unordered_set<Point, PointHash> started_slices;
};

/// One slice of one stage being run.
struct Frame {
    Stage *stage;
    Point slice;
    std::vector<Value> values; ///< One per step.
    size_t next_step = 0;
    Point domain_offsets;
};

struct Input {
    Runtime::Buffer<const void> buffer;
    const void *data = nullptr;
    std::optional<Region> read;
};

/// Whether the low 32 bits of the result are all that it has, and depend only on those of the operands.
bool works_modulo_32_bits(Op op, ir::Type result) {
    switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Neg:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Not:
    case Op::Select:
    case Op::Likely:
    case Op::StrictFloat:
    case Op::Reinterpret: return true;
    case Op::Cast: return result.is_integer() && result.bits <= 32;
    default: return false;
    }
}

Scalar constant(const lang::ExprNode &node) {
    if (node.type.is_float()) return from_real(node.type, std::bit_cast<double>(node.value));
    return from_bits(node.type, static_cast<uint64_t>(node.value));
}

Value integer(int64_t value) {
    return {from_bits(ir::int32_type, static_cast<uint64_t>(value)), value != static_cast<int32_t>(value)};
}

} // namespace

class Evaluator::Machine {
public:
    std::unordered_map<const lang::Function *, int> places;
    std::unordered_map<const lang::Parameter *, Input> inputs;
    bool overflowed = false;

    const Tuple &demand(const lang::Function &function, const Point &point) {
        try {
            while (true) {
                if (const Tuple *known = find_or_start(last_stage(function), point)) return *known;
                while (!frames_.empty()) resume(frames_.back());
            }
        } catch (...) {
            // Half-run slices must not pass for finished ones.
            frames_.clear();
            stages_.clear();
            throw;
        }
    }

    std::vector<Point> points_of(const lang::Function &function) const {
        std::vector<Point> points;
        if (const auto found = stages_.find(&function); found != stages_.end()) {
            for (const Stage &stage : found->second)
                for (const auto &[point, values] : stage.stored) points.push_back(point);
        }
        return points;
    }

private:
    Input &input_of(const lang::Parameter &parameter) {
        if (const auto found = inputs.find(&parameter); found != inputs.end()) return found->second;
        if (!parameter.buffer) {
            throw RuntimeError(ErrorKind::Argument, parameter.name + " has no buffer.\nSet one before evaluating.",
                               parameter.where);
        }
        const Runtime::Buffer<const void> buffer = parameter.buffer->buffer;
        return inputs[&parameter] = {buffer, buffer.data()};
    }

    Stage *last_stage(const lang::Function &function) {
        std::deque<Stage> &stages = stages_[&function];
        while (stages.size() < function.stages.size()) {
            Stage *previous = stages.empty() ? nullptr : &stages.back();
            stages.push_back(
                {&function, previous, linearize(function, function.stages[stages.size()], places[&function])});
        }
        return &stages.back();
    }

    /// The value at `point` as `stage` has left it so far; or null, after pushing a frame that must run first.
    /// A slice that is started and unfinished is only ever asked by its own update, which wants just that.
    const Tuple *find_or_start(Stage *stage, const Point &point) {
        for (; stage != nullptr; stage = stage->previous) {
            if (const auto found = stage->stored.find(point); found != stage->stored.end()) return &found->second;
            Point slice = point;
            for (size_t d = 0; d < slice.size(); d++) {
                if (!stage->steps.is_pure[d]) slice[d] = 0;
            }
            if (stage->previous == nullptr || stage->started_slices.insert(slice).second) {
                frames_.push_back({stage, std::move(slice), std::vector<Value>(stage->steps.list.size()), 0,
                                   Point(stage->steps.domain.size())});
                return nullptr;
            }
        }
        internal_error("the evaluator met a Func with no definition");
    }

    /// Runs the top frame until it ends, and pops it, or until it has pushed another.
    void resume(Frame &frame) {
        const Steps &steps = frame.stage->steps;
        while (frame.next_step < steps.body) run_step(frame);
        const bool is_empty = std::ranges::any_of(
            steps.domain, [&](Steps::Span span) { return coordinate(frame.values[span.extent]) <= 0; });
        for (bool more = !is_empty; more; more = advance(frame)) {
            bool admitted = true;
            while (admitted && frame.next_step < steps.list.size()) {
                const size_t step = frame.next_step;
                if (!run_step(frame)) return;
                const Value &value = frame.values[step];
                admitted = !steps.list[step].is_guard || (value.scalar.bits != 0 && !value.undefined);
            }
            if (!admitted) continue;
            for (const Steps::Store &each : steps.stores) store(frame, each);
        }
        frames_.pop_back();
    }

    /// An undefined value leaves what was there, which before an output's first definition is in its buffer.
    void store(const Frame &frame, const Steps::Store &store) {
        const auto is_undefined = [&](int step) { return frame.values[step].undefined; };
        const bool is_update = frame.stage->previous != nullptr;
        if (is_update && (std::ranges::any_of(store.coordinates, is_undefined) ||
                          (store.old_values.empty() && std::ranges::any_of(store.values, is_undefined))))
            return;
        const Point &point = gather(frame, store.coordinates);
        Tuple values;
        for (size_t i = 0; i < store.values.size(); i++) {
            Value &value = values.emplace_back(frame.values[store.values[i]]);
            if (!value.undefined) continue;
            const lang::Parameter &output = *frame.stage->function->output_buffers[i];
            if (is_update)
                value = frame.values[store.old_values[i]];
            else if (inputs.contains(&output))
                value = {read(frame, output, point)};
        }
        frame.stage->stored[point] = std::move(values);
    }

    /// Moves to the domain's next point, if it has one.
    static bool advance(Frame &frame) {
        const Steps &steps = frame.stage->steps;
        frame.next_step = steps.body;
        for (size_t d = 0; d < steps.domain.size(); d++) {
            if (++frame.domain_offsets[d] < frame.values[steps.domain[d].extent].as_int()) return true;
            frame.domain_offsets[d] = 0;
        }
        return false;
    }

    /// False if the step has to wait for another frame.
    bool run_step(Frame &frame) {
        const Step &step = frame.stage->steps.list[frame.next_step];
        const lang::ExprNode &node = *step.node;
        if (node.op == Op::Call || node.op == Op::CallSelf) {
            Stage *callee = node.op == Op::Call ? last_stage(*node.function) : frame.stage;
            const Tuple *known = find_or_start(callee, gather(frame, step.operands));
            if (known == nullptr) return false;
            frame.values[frame.next_step] = known->at(node.value);
            for (const int operand : step.operands)
                frame.values[frame.next_step].undefined |= frame.values[operand].undefined;
        } else {
            frame.values[frame.next_step] = compute(frame, step);
        }
        frame.next_step++;
        return true;
    }

    Value compute(const Frame &frame, const Step &step) {
        const lang::ExprNode &node = *step.node;
        const auto dimension = [&] { return input_of(*node.parameter).buffer.dim(static_cast<int>(node.value)); };
        switch (node.op) {
        case Op::Const: return {constant(node)};
        case Op::Var: return integer(frame.slice[step.dimension]);
        case Op::RVar: {
            const int64_t min = coordinate(frame.values[frame.stage->steps.domain.at(node.value).min]);
            return integer(min + frame.domain_offsets[node.value]);
        }
        case Op::Param: return {load(node.type, &node.parameter->scalar)};
        case Op::BufferMin: return integer(dimension().min());
        case Op::BufferExtent: return integer(dimension().extent());
        case Op::BufferStride: return integer(dimension().wide_stride());
        case Op::CallBuffer: return {read(frame, *node.parameter, gather(frame, step.operands))};
        case Op::Text:
        case Op::UserContext: return {from_bits(node.type, 0)};
        case Op::Undef: return {from_bits(node.type, 0), false, true};
        case Op::Require:
            if (frame.values[step.operands[1]].scalar.bits == 0)
                throw RuntimeError(ErrorKind::Argument, node.operands[2]->name + "\nPass inputs that meet it.");
            return frame.values[step.operands[0]];
        case Op::Extern:
            throw RuntimeError(ErrorKind::Definition,
                               fmt::format("{} calls the extern function {}, which the evaluator cannot run.\n"
                                           "Check a part of the pipeline that does not.",
                                           frame.stage->function->name, node.operands[0]->name));
        default: return operate(frame, step);
        }
    }

    Value operate(const Frame &frame, const Step &step) {
        const lang::ExprNode &node = *step.node;
        std::array<Scalar, 3> storage;
        const std::span<const Scalar> operands(storage.data(), step.operands.size());
        bool wrapped = false, undefined = false;
        for (size_t i = 0; i < step.operands.size(); i++) {
            const Value &operand = frame.values[step.operands[i]];
            storage.at(i) = operand.scalar;
            wrapped |= operand.wrapped;
            undefined |= operand.undefined && (node.op != Op::Select || i == 0 || (i == 1) == (storage[0].bits != 0));
        }
        overflowed |= wrapped && !works_modulo_32_bits(node.op, node.type);
        return {apply(node.op, node.type, operands),
                (wrapped && node.type == ir::int32_type) || overflows_int32(node.op, node.type, operands), undefined};
    }

    int32_t coordinate(const Value &value) {
        overflowed |= value.wrapped;
        return value.as_int();
    }

    /// The result lasts until the next call.
    const Point &gather(const Frame &frame, const std::vector<int> &coordinates) {
        gathered_.clear();
        for (const int step : coordinates) gathered_.push_back(coordinate(frame.values[step]));
        return gathered_;
    }

    Scalar read(const Frame &frame, const lang::Parameter &parameter, const Point &point) {
        Input &input = input_of(parameter);
        int64_t offset = 0;
        for (size_t d = 0; d < point.size(); d++) {
            const auto dimension = input.buffer.dim(static_cast<int>(d));
            const int64_t position = int64_t{point[d]} - dimension.min();
            if (position < 0 || position >= dimension.extent()) {
                const lang::Function &reader = *frame.stage->function;
                throw RuntimeError(ErrorKind::Bounds,
                                   fmt::format("{0} reads {1}({2}), but dimension {3} of {1} covers [{4}, {5}].\n"
                                               "Pass a larger input, or give it a boundary condition.",
                                               reader.name, parameter.name, fmt::join(point, ", "), d, dimension.min(),
                                               dimension.max()),
                                   reader.where);
            }
            offset += position * dimension.wide_stride();
        }
        if (!input.read) input.read = Region{point, point};
        for (size_t d = 0; d < point.size(); d++) {
            input.read->min[d] = std::min(input.read->min[d], point[d]);
            input.read->max[d] = std::max(input.read->max[d], point[d]);
        }
        return load(parameter.type, static_cast<const std::byte *>(input.data) + offset * parameter.type.bytes());
    }

    // Deques, because frames and stages are held by address while more are added.
    std::unordered_map<const lang::Function *, std::deque<Stage>> stages_;
    std::deque<Frame> frames_;
    Point gathered_;
};

Evaluator::Evaluator(const std::vector<const lang::Function *> &outputs) : machine_(std::make_unique<Machine>()) {
    machine_->places = lang::number_functions(outputs);
}

Evaluator::~Evaluator() = default;

void Evaluator::bind(const lang::Parameter &output, const Runtime::Buffer<const void> &buffer) {
    machine_->inputs[&output] = {buffer, buffer.data()};
}

std::vector<Scalar> Evaluator::value_at(const lang::Function &function, const Point &point) {
    invariant(!function.stages.empty() && point.size() == function.variables.size(),
              "the evaluator needs a defined Func and one coordinate per dimension");
    std::vector<Scalar> result;
    for (const Value &value : machine_->demand(function, point)) result.push_back(value.scalar);
    return result;
}

std::vector<Point> Evaluator::points_evaluated(const lang::Function &function) const {
    std::vector<Point> points = machine_->points_of(function);
    std::ranges::sort(points, [](const Point &a, const Point &b) {
        return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
    });
    points.erase(std::ranges::unique(points).begin(), points.end());
    return points;
}

std::optional<Region> Evaluator::region_read(const lang::Parameter &input) const {
    const auto found = machine_->inputs.find(&input);
    return found == machine_->inputs.end() ? std::nullopt : found->second.read;
}

bool Evaluator::overflowed() const {
    return machine_->overflowed;
}

} // namespace heddle::reference
