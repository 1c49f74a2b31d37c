#include "python/native/python_job.hpp"

#include <nanobind/stl/string.h>

#include <typeinfo>

#include "actors/runtime/task_context.hpp"

namespace understudy::python {
namespace {

nb::object from_worker_module(const char* name) {
  return nb::module_::import_("understudy._worker").attr(name);
}

// Before Python 3.12, an error may be only a type and an argument, with its traceback apart.
nb::object exception_of(nb::python_error& error) {
  error.restore();
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* trace = nullptr;
  PyErr_Fetch(&type, &value, &trace);
  PyErr_NormalizeException(&type, &value, &trace);
  if (trace != nullptr) PyException_SetTraceback(value, trace);
  Py_XDECREF(type);
  Py_XDECREF(trace);
  return nb::steal(value);
}

engine::Failure failure_of(nb::python_error& error) {
  using enum engine::FailureKind;
  const std::map<std::string, engine::FailureKind> kinds{{"input", kBadInput},
                                                         {"fatal", kFatal},
                                                         {"transient", kTransient},
                                                         {"memory", kOutOfMemory},
                                                         {"other", kException}};
  const nb::object described = from_worker_module("describe")(exception_of(error));
  return {.kind = kinds.at(nb::cast<std::string>(described[0])),
          .cause = nb::cast<std::string>(described[1]),
          .stack_trace = nb::cast<std::string>(described[2])};
}

// A misuse of a collective is shown with the Python code that made the call.
[[noreturn]] void rethrow_with_trace(const std::exception_ptr& pending, const std::string& trace) {
  try {
    std::rethrow_exception(pending);
  } catch (const FatalError& error) {
    if (typeid(error) != typeid(FatalError)) throw;
    throw engine::InterpreterError(
        {.kind = engine::FailureKind::kFatal, .cause = error.what(), .stack_trace = trace});
  }
}

}  // namespace

/// One pickle of all the actor's attributes. Its large buffers are attachments, and are not copied.
class PythonJob::PickledState final : public detail::StateBase {
 public:
  explicit PickledState(PythonJob* job) : StateBase(job, "<attributes>"), job_(job) {}

  /// Pickles the state, to learn its size and that it can be pickled.
  void measure() const {
    save();
    job_->call_host([&](nb::handle /*host*/) { forget(); });
  }

  /// It needs the GIL.
  void forget() const {
    buffers_.clear();
    saved_.reset();
  }

 private:
  detail::TypeTag stored_type() const override { return detail::tagged<>("pickle"); }
  bool may_be_new() const override { return false; }
  std::size_t saved_bytes() const override { return bytes_; }

  std::span<const std::byte> save() const override {
    job_->call_host([&](nb::handle host) {
      forget();
      saved_ = host.attr("save")();
      bytes_ = 0;
      for (const nb::handle buffer : saved_.attr("buffers"))
        bytes_ += buffers_.emplace_back(buffer).bytes().size();
    });
    return buffers_.front().bytes();
  }

  std::vector<std::span<const std::byte>> attachments() const override {
    std::vector<std::span<const std::byte>> all;
    for (std::size_t at = 1; at < buffers_.size(); ++at) all.emplace_back(buffers_[at].bytes());
    return all;
  }

  void restore(std::span<const std::byte> bytes) override { hand_over(0, bytes); }
  void restore_attachment(std::size_t number, std::span<const std::byte> bytes) override {
    hand_over(number + 1, bytes);
  }

  void hand_over(std::size_t number, std::span<const std::byte> bytes) {
    job_->call_host([&](nb::handle host) {
      const Buffer room(host.attr("room_for_saved")(number, bytes.size()), Buffer::kWrite);
      std::ranges::copy(bytes, room.bytes().begin());
    });
  }

  PythonJob* job_;
  mutable nb::object saved_;
  mutable std::deque<Buffer> buffers_;
  mutable std::size_t bytes_ = 0;
};

PythonJob& WorkerHandle::job() const {
  if (job_ != nullptr && thread_ == std::this_thread::get_id()) return *job_;
  throw std::runtime_error("only the thread that runs an actor's hooks may make this call");
}

PythonJob::PythonJob() : state_(std::make_unique<PickledState>(this)) {}

PythonJob::~PythonJob() {
  if (!handle_.is_valid()) return;
  const nb::gil_scoped_acquire lock;
  nb::inst_ptr<WorkerHandle>(handle_)->detach();
  state_->forget();
  host_.reset();
  handle_.reset();
}

template <class Hook>
void PythonJob::call_host(const Hook& hook) {
  const InterpreterLock lock;
  try {
    if (!host_.is_valid()) {
      handle_ = nb::cast(WorkerHandle(*this));
      host_ = from_worker_module("Host")(handle_);
    }
    hook(host_);
  } catch (nb::python_error& error) {
    engine::Failure failure = failure_of(error);
    if (pending_) rethrow_with_trace(pending_, failure.stack_trace);
    throw engine::InterpreterError(std::move(failure));
  }
  if (pending_) std::rethrow_exception(pending_);
}

void PythonJob::unwind() {
  PyErr_SetNone(from_worker_module("Unwind").ptr());
  throw nb::python_error();
}

Step& PythonJob::step() const {
  if (step_ == nullptr) throw std::runtime_error("this call can be made only during a superstep");
  return *step_;
}

void PythonJob::load(Loading& /*loading*/) {
  call_host([](nb::handle host) { host.attr("load")(); });
}

void PythonJob::prepare() {
  call_host([](nb::handle host) { host.attr("prepare")(); });
  state_->measure();
}

void PythonJob::superstep(Step& step) {
  step_ = &step;
  call_host([&](nb::handle host) {
    state_->forget();  // The job may free or resize what the last checkpoint has copied.
    host.attr("superstep")(step.number());
  });
  step_ = nullptr;
  // State that appears or grows is noticed early, at the cost of a logarithmic number of pickles.
  const auto done = static_cast<std::uint64_t>(step.number()) + 1;
  if ((done & (done - 1)) == 0) state_->measure();
}

void PythonJob::finish(Output& output) {
  call_host([&](nb::handle host) {
    state_->forget();
    const Buffer value(host.attr("finish")());
    const std::string_view text(reinterpret_cast<const char*>(value.bytes().data()),
                                value.bytes().size());
    output.write_row({"worker", "value"}, worker(), text);
  });
}

}  // namespace understudy::python
