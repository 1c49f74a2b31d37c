#include "runs/output/worker_output.hpp"

#include <iterator>
#include <utility>

#include "runs/directory/part_names.hpp"
#include "understudy/parameter.hpp"

namespace understudy::engine {
namespace {

class PartOutput;

/// What the outputs of one worker share in one round.
struct OutputState {
  const RunStore& store;
  const ResultShapes& shapes;
  const PartOwner& owner;
  std::map<std::string, std::unique_ptr<PartOutput>> further;
  WorkerOutput written;
  detail::IdTexts texts;
};

// One is made for every superstep, so it does nothing until it is written to.
class PartOutput final : public Output {
 public:
  PartOutput(OutputState& state, std::string name) : state_(state), name_(std::move(name)) {}

  void result(std::string_view name, double value) override {
    state_.written.results[std::string(name)] = value;
  }

  Output& to(const NamedOutput& declared) override {
    std::unique_ptr<PartOutput>& output = state_.further[declared.name()];
    if (!output) output = std::make_unique<PartOutput>(state_, declared.name());
    return *output;
  }

  bool wanted() const override { return !state_.owner.repeats && state_.shapes.contains(name_); }

  void holds_ids(std::string_view column) override { id_columns_.emplace_back(column); }

  void finish() {
    if (!writer_) return;
    state_.written.parts.push_back(writer_->finish());
    if (const std::uint64_t cells = writer_->guarded_cells(); cells != 0)
      count(kGuardedCells, static_cast<std::int64_t>(cells));
  }

 private:
  void append(std::span<const Column> columns, std::size_t width) override {
    if (!writer_) {
      if (!wanted()) return;
      const auto shape = state_.shapes.find(name_);
      const std::string file = part_name(state_.owner, std::distance(state_.shapes.begin(), shape));
      TextIds ids{state_.texts};
      ids.columns.insert(id_columns_.begin(), id_columns_.end());
      writer_ =
          std::make_unique<PartWriter>(state_.store, name_, file, shape->second, std::move(ids));
    }
    writer_->append(columns, width);
  }

  void count(std::string_view name, std::int64_t amount) override {
    state_.written.counts[std::string(name)] += amount;
  }

  void set_id_texts(detail::IdTexts texts) override { state_.texts = texts; }

  OutputState& state_;
  std::string name_;
  std::vector<std::string> id_columns_;
  std::unique_ptr<PartWriter> writer_;
};

}  // namespace

WorkerOutput write_parts(const RunStore& store, const ResultShapes& shapes, const PartOwner& owner,
                         const std::function<void(Output&)>& write) {
  OutputState state{store, shapes, owner};
  PartOutput main(state, "");
  write(main);
  main.finish();
  for (const auto& [name, output] : state.further) output->finish();
  return std::move(state.written);
}

}  // namespace understudy::engine
