// The job that runs a subclass of `understudy.Actor`. Each hook calls `understudy._worker.Host`.
#pragma once

#include <deque>
#include <exception>
#include <map>
#include <memory>
#include <string>
#include <thread>

#include "python/native/interpreter.hpp"
#include "understudy/counter.hpp"
#include "understudy/detail/channel.hpp"
#include "understudy/gauge.hpp"
#include "understudy/parameter.hpp"

namespace understudy::python {

class PythonJob;

/// What Python holds of a job. It may outlive the job.
class WorkerHandle {
 public:
  explicit WorkerHandle(PythonJob& job) : job_(&job) {}

  /// Raises RuntimeError on another thread than the job's, or once the job is gone.
  PythonJob& job() const;
  void detach() { job_ = nullptr; }

 private:
  PythonJob* job_;
  std::thread::id thread_ = std::this_thread::get_id();
};

class PythonJob final : public Job {
 public:
  PythonJob();
  PythonJob(const PythonJob&) = delete;
  PythonJob& operator=(const PythonJob&) = delete;
  ~PythonJob() override;

  /// Calls into the engine, with the GIL held. An exception from there unwinds the Python code as
  /// `Unwind`, and goes on when the hook has ended, even if the job has caught that.
  template <class Call>
  decltype(auto) guarded(const Call& call) {
    if (pending_) unwind();
    try {
      return call();
    } catch (const nb::python_error&) {
      throw;
    } catch (...) {
      pending_ = std::current_exception();
    }
    unwind();
  }

  /// Raises RuntimeError outside a superstep.
  Step& step() const;
  auto& messages() { return messages_; }
  const std::string& payload_path() const { return payload_.path(); }
  Gauge& gauge(const std::string& name) { return *gauges_.members.at(name); }
  Counter& counter(const std::string& name) { return *counters_.members.at(name); }

 private:
  class PickledState;

  /// A parameter that declares a member for each name in its value.
  template <class Kind>
  class Declared final : public detail::ParameterBase {
   public:
    Declared(Job* job, const char* name) : ParameterBase(job, name, "Their names", kChangeable) {}

    std::map<std::string, std::unique_ptr<Kind>> members;

   private:
    bool is_flag() const override { return false; }
    std::optional<std::string> text() const override { return text_; }
    void parse(std::string_view text) override {
      text_ = text;
      for (std::size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
        const std::string name(text.substr(0, end = std::min(text.find(','), text.size())));
        members[name] = std::make_unique<Kind>(&job(), name);
      }
    }

    std::string text_;
  };

  void load(Loading& loading) override;
  void prepare() override;
  void superstep(Step& step) override;
  void finish(Output& output) override;
  bool tolerates_lost_workers() const override { return *tolerant_; }
  bool accepts_top() const override { return false; }
  bool runs_on_devices() const override { return false; }

  /// Calls `hook(host)` with the GIL held, and turns a Python exception into the engine's.
  template <class Hook>
  void call_host(const Hook& hook);
  [[noreturn]] static void unwind();

  Input payload_{this, "<job>", "The pickled job"};
  Parameter<bool> tolerant_{this, "tolerates-lost-workers", false, "It can do without some"};
  Declared<Gauge> gauges_{this, "gauge-names"};
  Declared<Counter> counters_{this, "counter-names"};
  detail::Channel<std::byte, true> messages_{this, "<messages>"};
  std::unique_ptr<PickledState> state_;
  Step* step_ = nullptr;
  std::exception_ptr pending_;
  nb::object handle_;
  nb::object host_;
};

/// Defines the methods of `WorkerHandle`.
void bind_worker(nb::module_& module);

}  // namespace understudy::python
