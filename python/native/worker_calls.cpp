// What `understudy.Step` and `understudy.Actor` ask of the engine. A call that may wait releases
// the GIL.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cmath>

#include "python/native/python_job.hpp"

namespace understudy::python {
namespace {

using detail::Call;

template <class Work>
void collective(const WorkerHandle& handle, const Work& work) {
  PythonJob& job = handle.job();
  detail::Communicator& communicator = detail::StepAccess::communicator(job.step());
  job.guarded([&] {
    const nb::gil_scoped_release released;
    work(communicator);
  });
}

/// As in NumPy, integers wrap around, and a NaN wins any comparison.
template <Call::Operator kOperator>
struct Fold {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (kOperator != Call::Operator::kSum) {
      return (kOperator == Call::Operator::kMin ? b < a : b > a) || std::isnan(b) ? b : a;
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) + b);
    } else {
      return a + b;
    }
  }
};

template <class Use>
void with_fold(Call::Operator op, const Use& use) {
  if (op == Call::Operator::kMin) return use(Fold<Call::Operator::kMin>());
  if (op == Call::Operator::kMax) return use(Fold<Call::Operator::kMax>());
  use(Fold<Call::Operator::kSum>());
}

template <class T, class Combine>
void reduce(const WorkerHandle& handle, std::span<std::byte> bytes, Call::Operator op,
            const Combine& combine) {
  Call call = detail::call_with<T>(Call::Kind::kAllReduce, bytes.size() / sizeof(T));
  call.op = op;
  collective(handle, [&](detail::Communicator& communicator) {
    communicator.all_reduce(call, bytes, detail::Reduction::of<T>(combine));
  });
}

void reduce_array(const WorkerHandle& handle, nb::handle array, const std::string& type, int code) {
  const Buffer buffer(array, Buffer::kWrite);
  const auto op = static_cast<Call::Operator>(code);
  with_fold(op, [&](auto fold) {
    if (type == "float32") return reduce<float>(handle, buffer.bytes(), op, fold);
    if (type == "float64") return reduce<double>(handle, buffer.bytes(), op, fold);
    if (type == "int32") return reduce<std::int32_t>(handle, buffer.bytes(), op, fold);
    reduce<std::int64_t>(handle, buffer.bytes(), op, fold);
  });
}

/// A Python value in a reduction. Workers may mix integers and floats, as Python's operators do.
struct Number {
  enum Kind : std::int64_t { kWhole, kReal, kArray, kOther };

  double as_real() const { return kind == kWhole ? static_cast<double>(whole) : real; }

  Kind kind = kOther;
  std::int64_t whole = 0;  ///< Of an array: a hash of its type and shape.
  double real = 0;
};

// Every reduction starts with this. It returns the result if all workers have numbers, and True if
// all have arrays of one `layout`. Otherwise, or if an integer does not fit, every worker gets
// None.
nb::object reduce_number(const WorkerHandle& handle, nb::handle value, int code,
                         std::int64_t layout) {
  Number number{layout != 0 ? Number::kArray : Number::kOther, layout};
  if (PyFloat_Check(value.ptr())) number = {Number::kReal, 0, PyFloat_AsDouble(value.ptr())};
  if (PyLong_CheckExact(value.ptr())) {
    int overflow = 0;
    const std::int64_t whole = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
    if (overflow == 0) number = {Number::kWhole, whole};
  }
  const auto op = static_cast<Call::Operator>(code);
  with_fold(op, [&](auto fold) {
    const auto combine = [&](const Number& a, const Number& b) -> Number {
      if (a.kind == Number::kOther || b.kind == Number::kOther) return {};
      if (a.kind == Number::kArray || b.kind == Number::kArray)
        return a.kind == b.kind && a.whole == b.whole ? a : Number();
      if (a.kind == Number::kReal || b.kind == Number::kReal)
        return {Number::kReal, 0, fold(a.as_real(), b.as_real())};
      std::int64_t sum = 0;
      if (op == Call::Operator::kSum && __builtin_add_overflow(a.whole, b.whole, &sum)) return {};
      return {Number::kWhole, fold(a.whole, b.whole)};
    };
    reduce<Number>(handle, std::as_writable_bytes(std::span(&number, 1)), op, combine);
  });
  if (number.kind == Number::kOther) return nb::none();
  if (number.kind == Number::kArray) return nb::bool_(true);
  return number.kind == Number::kWhole ? nb::cast(number.whole) : nb::cast(number.real);
}

// Returns the bytes by sender: of all workers, or only of `source`.
nb::dict gather_bytes(const WorkerHandle& handle, nb::handle own, std::optional<int> source) {
  const Buffer buffer(own);
  const Call call = detail::call_with<std::byte>(
      source ? Call::Kind::kBroadcast : Call::Kind::kAllGather, source.value_or(0));
  nb::dict received;
  collective(handle, [&](detail::Communicator& communicator) {
    communicator.gather(call, buffer.bytes(), [&](int sender, std::span<const std::byte> bytes) {
      const nb::gil_scoped_acquire lock;
      received[nb::int_(sender)] = to_bytes(bytes);
    });
  });
  return received;
}

void broadcast_in_place(const WorkerHandle& handle, nb::handle memory, int source) {
  const Buffer buffer(memory, source == handle.job().worker() ? Buffer::kRead : Buffer::kWrite);
  Call call = detail::call_with<std::byte>(Call::Kind::kBroadcast, source);
  call.op = Call::Operator::kOwn;
  collective(handle, [&](detail::Communicator& all) { all.broadcast(call, buffer.bytes()); });
}

std::vector<nb::bytes> all_to_all(const WorkerHandle& handle, const nb::list& parts) {
  std::deque<Buffer> buffers;
  std::vector<std::span<const std::byte>> sent;
  for (const nb::handle part : parts) sent.emplace_back(buffers.emplace_back(part).bytes());
  std::vector<std::vector<std::byte>> arrived(sent.size());
  collective(handle, [&](detail::Communicator& communicator) {
    communicator.all_to_all(detail::call_with<std::byte>(Call::Kind::kAllToAll), sent, 0,
                            [&](int sender, std::span<const std::byte> run) {
                              arrived[sender].insert(arrived[sender].end(), run.begin(), run.end());
                            });
  });
  std::vector<nb::bytes> received;
  std::ranges::transform(arrived, std::back_inserter(received), to_bytes);
  return received;
}

void sync_messages(const WorkerHandle& handle, const std::optional<std::vector<int>>& peers) {
  collective(handle, [&](detail::Communicator& communicator) {
    communicator.sync(peers ? std::optional<std::span<const int>>(*peers) : std::nullopt);
  });
}

// The pieces go straight into the log.
void send_pieces(const WorkerHandle& handle, std::optional<int> to, const nb::list& pieces) {
  PythonJob& job = handle.job();
  job.step();
  job.guarded([&] {
    for (const nb::handle piece : pieces) {
      const Buffer buffer(piece);
      const std::span<const std::byte> bytes = buffer.bytes();
      to ? job.messages().send(*to, bytes) : job.messages().send_to_all(bytes);
    }
  });
}

// Copies the bytes from one sender, or from all, into what `allocate(size)` returns.
nb::object read_inbox(const WorkerHandle& handle, std::optional<int> sender,
                      const nb::callable& allocate) {
  PythonJob& job = handle.job();
  job.step();
  const auto inbox = sender ? job.messages().inbox().from(*sender) : job.messages().inbox();
  nb::object room = allocate(inbox.size());
  inbox.copy_to(Buffer(room, Buffer::kWrite).bytes().data());
  return room;
}

// `call` returns bytes, or the text of a TransientError.
nb::bytes record_call(const WorkerHandle& handle, const nb::callable& call) {
  Step& step = handle.job().step();
  const std::string bytes = handle.job().guarded([&] {
    return step.record([&] {
      const nb::object result = call();
      if (nb::isinstance<nb::str>(result)) throw TransientError(nb::cast<std::string>(result));
      const auto pickled = nb::cast<nb::bytes>(result);
      return std::string(pickled.c_str(), pickled.size());
    });
  });
  return to_bytes(std::as_bytes(std::span(bytes)));
}

}  // namespace

void bind_worker(nb::module_& module) {
  using Handle = const WorkerHandle&;
  using namespace nb::literals;
  nb::class_<WorkerHandle>(module, "Worker")
      .def("number", [](Handle self) { return self.job().worker(); })
      .def("workers", [](Handle self) { return self.job().workers(); })
      .def(
          "payload_path",
          [](Handle self) { return to_bytes(std::as_bytes(std::span(self.job().payload_path()))); })
      .def("folder",
           [](Handle self, bool lasting) {
             PythonJob& job = self.job();
             const std::string path = job.guarded(
                 [&] { return lasting ? job.lasting_folder() : job.temporary_folder(); });
             return to_bytes(std::as_bytes(std::span(path)));
           })
      .def("set_gauge", [](Handle self, const std::string& name,
                           double value) { self.job().gauge(name).set(value); })
      .def("add_count", [](Handle self, const std::string& name,
                           std::int64_t amount) { self.job().counter(name).add(amount); })
      .def("halt", [](Handle self) { self.job().step().halt(); })
      .def("log", [](Handle self, std::string line) { self.job().step().log(std::move(line)); })
      .def("record", record_call)
      .def("reduce_number", reduce_number, "value"_a.none(), "op"_a, "layout"_a)
      .def("reduce_array", reduce_array)
      .def("gather", gather_bytes, "own"_a, "source"_a.none())
      .def("broadcast_in_place", broadcast_in_place)
      .def("all_to_all", all_to_all)
      .def("sync", sync_messages, "peers"_a.none())
      .def("send", send_pieces, "to"_a.none(), "pieces"_a)
      .def("read_inbox", read_inbox, "sender"_a.none(), "allocate"_a);
}

}  // namespace understudy::python
