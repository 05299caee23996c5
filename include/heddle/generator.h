// Generators: classes that describe a pipeline, so that a build can compile it. docs/generators.md is the reference.
#pragma once

#include <heddle/generator_io.h>
#include <heddle/pipeline.h>

namespace heddle {

using GeneratorParamsMap = std::map<std::string, std::string>;

/// What a generator is made for.
class GeneratorContext {
public:
    GeneratorContext() = default;
    explicit GeneratorContext(const Target &target, AutoschedulerParams autoscheduler = {})
        : target_(target), autoscheduler_(std::move(autoscheduler)) {}

    const Target &target() const { return target_; }
    const AutoschedulerParams &autoscheduler_params() const { return autoscheduler_; }
    GeneratorContext with_target(const Target &other) const { return GeneratorContext(other, autoscheduler_); }

    template <typename T>
    std::unique_ptr<T> create() const {
        return T::create(*this);
    }
    template <typename T, typename... Args>
    std::unique_ptr<T> apply(const Args &...inputs) const {
        std::unique_ptr<T> generator = create<T>();
        generator->apply(inputs...);
        return generator;
    }

private:
    Target target_;
    AutoschedulerParams autoscheduler_;
};

namespace detail {

/// Lets a generator use the language's names whatever namespaces are open.
class GeneratorNames {
protected:
    using EvictionKey = heddle::EvictionKey;
    using Expr = heddle::Expr;
    using ExternFuncArgument = heddle::ExternFuncArgument;
    using Func = heddle::Func;
    using GeneratorContext = heddle::GeneratorContext;
    using ImageParam = heddle::ImageParam;
    using LoopLevel = heddle::LoopLevel;
    using MemoryType = heddle::MemoryType;
    using NameMangling = heddle::NameMangling;
    using Partition = heddle::Partition;
    using Pipeline = heddle::Pipeline;
    using PrefetchBoundStrategy = heddle::PrefetchBoundStrategy;
    using RDom = heddle::RDom;
    using RVar = heddle::RVar;
    using TailStrategy = heddle::TailStrategy;
    using Target = heddle::Target;
    using Tuple = heddle::Tuple;
    using Type = heddle::Type;
    using Var = heddle::Var;
    template <typename T = void, int Dims = AnyDims>
    using Buffer = heddle::Buffer<T, Dims>;
    template <typename T = void>
    using Param = heddle::Param<T>;
    template <typename T>
    using GeneratorParam = heddle::GeneratorParam<T>;
    template <typename T>
    using Input = GeneratorInput<T>;
    template <typename T>
    using Output = GeneratorOutput<T>;

    template <typename T>
    static Expr cast(Expr value) {
        return heddle::cast<T>(std::move(value));
    }
    static Expr cast(Type type, Expr value) { return heddle::cast(type, std::move(value)); }
    static constexpr Type Bool(int lanes = 1) { return heddle::Bool(lanes); }
    static constexpr Type Float(int bits, int lanes = 1) { return heddle::Float(bits, lanes); }
    static constexpr Type Int(int bits, int lanes = 1) { return heddle::Int(bits, lanes); }
    static constexpr Type UInt(int bits, int lanes = 1) { return heddle::UInt(bits, lanes); }
};

/// Takes note of where a generator lies, before any of its members is made.
class HEDDLE_EXPORT GeneratorSite {
protected:
    GeneratorSite(GeneratorBase *generator, size_t size);
    ~GeneratorSite();

private:
    friend class GeneratorMember;

    GeneratorBase *generator_;
    size_t size_;
};

} // namespace detail

/// Any generator. It runs once: configure(), then generate(), then schedule().
class HEDDLE_EXPORT GeneratorBase : public detail::GeneratorNames, private detail::GeneratorSite {
    using Where = SourceLocation;

public:
    struct ArgInfo {
        std::string name;
        ArgInfoDirection dir = ArgInfoDirection::Input;
        ArgInfoKind kind = ArgInfoKind::Scalar;
        std::vector<Type> types; ///< Empty while unknown.
        int dimensions = 0;
    };

    GeneratorBase(const GeneratorBase &) = delete;
    GeneratorBase &operator=(const GeneratorBase &) = delete;
    virtual ~GeneratorBase();

    /// Under which it was registered, if it was made by name.
    std::string name() const { return name_; }
    GeneratorContext context() const { return context_; }
    Target get_target() const { return context_.target(); }
    bool using_autoscheduler() const { return !context_.autoscheduler_params().name.empty(); }
    int natural_vector_size(Type type, Where where = Where::here()) const {
        return context_.target().natural_vector_size(type, where);
    }
    template <typename T>
    int natural_vector_size(Where where = Where::here()) const {
        return natural_vector_size(type_of<T>(), where);
    }
    /// Inputs and Outputs may always be declared in any order; this exists to be overridden.
    virtual bool allow_out_of_order_inputs_and_outputs() const { return true; }

    /// `name` is a GeneratorParam's, or that of an Input or Output with `.type`, `.dim` or `.size`.
    void set_generatorparam_value(const std::string &name, const std::string &value, Where where = Where::here());
    void set_generatorparam_value(const std::string &name, const LoopLevel &level, Where where = Where::here());
    void set_generatorparam_values(const GeneratorParamsMap &values, Where where = Where::here());

    /// The Inputs, and then the Outputs.
    std::vector<ArgInfo> arginfos();
    /// Gives each Input, in order, a value from the calling pipeline.
    template <typename... Args>
    void set_inputs(const Args &...inputs) {
        bind_all({detail::GeneratorArgument(inputs)...});
    }
    template <typename Handle>
    void bind_input(const std::string &name, const std::vector<Handle> &values, Where where = Where::here()) {
        bind(name, detail::GeneratorArgument(values), where);
    }

    /// Runs whichever of its steps have not run.
    Pipeline build_pipeline(Where where = Where::here());
    /// Needs every Output to be defined.
    Pipeline get_pipeline(Where where = Where::here());
    std::vector<Parameter> input_parameter(const std::string &name, Where where = Where::here());
    std::vector<Func> output_func(const std::string &name, Where where = Where::here());

    // These build the pipeline. Its arguments are the Inputs and then the Outputs, in the order of their declarations.
    Module build_module(const std::string &function_name = "", Where where = Where::here());
    Callable compile_to_callable(const JITHandlers *handlers = nullptr,
                                 const std::map<std::string, JITExtern> *externs = nullptr,
                                 Where where = Where::here());
    Realization realize(const std::vector<int32_t> &sizes = {}, Where where = Where::here());
    void realize(const RealizationArg &outputs, Where where = Where::here());

    // For configure(). They take what a declaration takes.
    template <typename T, typename... Args>
    GeneratorInput<T> *add_input(const std::string &name, const Args &...arguments) {
        return add(std::make_unique<GeneratorInput<T>>(name, arguments...));
    }
    template <typename T, typename... Args>
    GeneratorOutput<T> *add_output(const std::string &name, const Args &...arguments) {
        return add(std::make_unique<GeneratorOutput<T>>(name, arguments...));
    }
    template <typename T>
    GeneratorOutput<T> *add_output(const std::string &name, std::initializer_list<Type> types, int dimensions = -1) {
        return add_output<T>(name, std::vector<Type>(types), dimensions);
    }

    /// As Pipeline's.
    void add_requirement(const Expr &condition, const std::vector<Expr> &message = {});
    template <typename First, typename... Rest, std::enable_if_t<std::is_constructible_v<Expr, First>, int> = 0>
    void add_requirement(const Expr &condition, First &&first, Rest &&...rest) {
        add_requirement(condition,
                        detail::collect_printable(Expr(std::forward<First>(first)), std::forward<Rest>(rest)...));
    }
    void trace_pipeline();

private:
    friend class detail::GeneratorMember;
    friend class detail::GeneratorParamBase;
    friend class detail::GeneratorPort;
    friend class GeneratorRegistry;
    enum class Phase { Made, Configuring, Configured, Generating, Built };

    template <typename Port>
    Port *add(std::unique_ptr<Port> port) {
        Port *added = port.get();
        adopt(std::move(port));
        return added;
    }
    void adopt(std::unique_ptr<detail::GeneratorPort> port);
    void ensure_configured();
    void check_names() const;
    std::string title() const;
    std::vector<detail::GeneratorPort *> ports(ArgInfoDirection direction) const;
    detail::GeneratorPort &port(ArgInfoDirection direction, const std::string &name, Where where);
    [[noreturn]] void refuse_unknown_setting(const std::string &name, Where where) const;
    void bind(const std::string &name, const detail::GeneratorArgument &argument, Where where);
    void bind_all(const std::vector<detail::GeneratorArgument> &arguments);
    std::vector<Parameter> parameters() const;

    Phase phase_ = Phase::Made;
    std::string name_;
    GeneratorContext context_;
    std::vector<detail::GeneratorMember *> members_;
    std::vector<std::unique_ptr<detail::GeneratorPort>> added_;
    std::vector<std::pair<Expr, std::vector<Expr>>> requirements_;
    bool traces_pipeline_ = false;
    Pipeline pipeline_;

protected:
    /// `size` is that of the whole object.
    explicit GeneratorBase(size_t size);
    void set_context(const GeneratorContext &context);

    virtual void call_configure() = 0;
    virtual void call_generate() = 0;
    virtual void call_schedule() = 0;
    /// build_pipeline(), and then any autoscheduler.
    Pipeline scheduled_pipeline(Where where);

    /// The context's, which it alone sets.
    GeneratorParam<Target> target{"target", Target()};
};

/// The base of a generator `T`, which has a public `generate()`, and may have `configure()` and `schedule()`.
template <typename T>
class Generator : public GeneratorBase {
public:
    static std::unique_ptr<T> create(const GeneratorContext &context) {
        auto generator = std::make_unique<T>();
        static_cast<Generator &>(*generator).set_context(context);
        return generator;
    }
    /// Builds it as a part of the calling pipeline, whose Funcs may then call its Outputs.
    template <typename... Args>
    void apply(const Args &...inputs) {
        set_inputs(inputs...);
        build_pipeline({});
    }

    // Another generator, with this one's context.
    template <typename Other>
    std::unique_ptr<Other> create() const {
        return Other::create(context());
    }
    template <typename Other, typename... Args>
    std::unique_ptr<Other> apply(const Args &...inputs) const {
        return context().template apply<Other>(inputs...);
    }

protected:
    Generator() : GeneratorBase(sizeof(T)) {}

private:
    template <typename U>
    static auto configure_if_any(U *generator) -> decltype(generator->configure()) {
        generator->configure();
    }
    static void configure_if_any(void * /*generator*/) {}
    template <typename U>
    static auto schedule_if_any(U *generator) -> decltype(generator->schedule()) {
        generator->schedule();
    }
    static void schedule_if_any(void * /*generator*/) {}

    void call_configure() override { configure_if_any(static_cast<T *>(this)); }
    void call_generate() override { static_cast<T *>(this)->generate(); }
    void call_schedule() override { schedule_if_any(static_cast<T *>(this)); }
};

using GeneratorFactory = std::function<std::unique_ptr<GeneratorBase>(const GeneratorContext &context)>;

/// The process's generators, by name.
class HEDDLE_EXPORT GeneratorRegistry {
public:
    /// It never throws, as it runs before main(): a name that is registered twice is refused by create().
    static void register_factory(const std::string &name, GeneratorFactory factory);
    static void unregister_factory(const std::string &name);
    static std::vector<std::string> enumerate();
    static std::unique_ptr<GeneratorBase> create(const std::string &name, const GeneratorContext &context,
                                                 SourceLocation where = SourceLocation::here());
};

struct RegisterGenerator {
    RegisterGenerator(const char *name, GeneratorFactory factory) {
        GeneratorRegistry::register_factory(name, std::move(factory));
    }
};

HEDDLE_EXPORT Callable create_callable_from_generator(const GeneratorContext &context, const std::string &name,
                                                      const GeneratorParamsMap &values = {},
                                                      SourceLocation where = SourceLocation::here());
inline Callable create_callable_from_generator(const Target &target, const std::string &name,
                                               const GeneratorParamsMap &values = {},
                                               SourceLocation where = SourceLocation::here()) {
    return create_callable_from_generator(GeneratorContext(target), name, values, where);
}

/// The main() of a generator executable. It prints any error, and returns the exit status.
HEDDLE_EXPORT int generate_filter_main(int argc, char **argv);

} // namespace heddle

#define HEDDLE_REGISTER_GENERATOR(class_name, name)                                                                    \
    static const ::heddle::RegisterGenerator heddle_generator_##name(                                                  \
        #name, [](const ::heddle::GeneratorContext &context) { return class_name::create(context); });

/// Registers the generator `original` again, with some settings: `{{"radius", "3"}}`.
#define HEDDLE_REGISTER_GENERATOR_ALIAS(name, original, ...)                                                           \
    static const ::heddle::RegisterGenerator heddle_generator_##name(                                                  \
        #name, [](const ::heddle::GeneratorContext &context) {                                                         \
            auto generator = ::heddle::GeneratorRegistry::create(#original, context);                                  \
            generator->set_generatorparam_values(::heddle::GeneratorParamsMap __VA_ARGS__);                            \
            return generator;                                                                                          \
        });
