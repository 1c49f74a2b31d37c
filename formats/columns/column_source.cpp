#include "formats/columns/column_source.hpp"

#include <numeric>
#include <utility>

#include "formats/bytes/byte_stream.hpp"

namespace understudy::engine {
namespace {

class StreamSource final : public ColumnSource {
 public:
  explicit StreamSource(std::string_view bytes) : schema_(take_column_schema(bytes)) {
    std::vector<std::size_t> fields(schema_.fields.size());
    std::iota(fields.begin(), fields.end(), 0);
    std::size_t rows = 0;
    while (!bytes.empty()) {
      blocks_.push_back(take_column_block(bytes, schema_, fields));
      blocks_.back().first_row = std::exchange(rows, rows + blocks_.back().rows);
    }
    if (rows != schema_.rows) throw BadBytes("these typed columns lack some rows, as if cut off");
  }

  const ColumnSchema& schema() const override { return schema_; }
  const char* kind() const override { return "typed columns"; }
  std::span<const ColumnBlock> load(std::span<const std::size_t> /*fields*/, std::size_t /*begin*/,
                                    std::size_t /*end*/) override {
    return blocks_;
  }

 private:
  ColumnSchema schema_;
  std::vector<ColumnBlock> blocks_;
};

}  // namespace

std::unique_ptr<ColumnSource> open_column_stream(std::string_view bytes) {
  return std::make_unique<StreamSource>(bytes);
}

}  // namespace understudy::engine
