#include "formats/columns/parquet.hpp"

#include <utility>

#include "formats/bytes/object_cache.hpp"
#include "formats/columns/arrow_helper.hpp"

namespace understudy::engine {
namespace {

// Arrow reads the footers one after another, and starts with this much of each file.
void fetch_footers(const ObjectCache& objects) {
  constexpr std::size_t kFooterBytes = std::size_t{64} << 10U;
  std::vector<std::string_view> footers;
  while (footers.size() < objects.objects().size()) {
    const std::string_view file = objects.bytes(footers.size());
    footers.push_back(file.substr(file.size() - std::min(file.size(), kFooterBytes)));
  }
  objects.prefetch(footers);
}

class ParquetSource final : public ColumnSource {
 public:
  ParquetSource(const std::string& name, const std::string& path,
                const std::vector<std::string>& files, const ObjectCache* objects)
      : helper_("read", name) {
    if (objects != nullptr) {
      fetch_footers(*objects);
      helper_.read_from(*objects);
    }
    std::string request;
    put_stream_buffer(request, path);
    for (const std::string& file : files) put_stream_buffer(request, file);
    std::string_view answer = helper_.ask(request);
    schema_ = take_column_schema(answer);
    while (file_starts_.size() < files.size()) file_starts_.push_back(take_stream_word(answer));
    while (!answer.empty()) group_ends_.push_back(take_stream_word(answer));
  }

  const ColumnSchema& schema() const override { return schema_; }
  const char* kind() const override { return "Parquet"; }
  std::vector<std::size_t> file_starts() const override { return file_starts_; }

  // A window ends where a row group does, so that no worker decodes one twice.
  std::size_t window_end(std::size_t begin) const override {
    constexpr std::size_t kLeastCells = std::size_t{1} << 20U;
    const auto end = std::ranges::upper_bound(group_ends_, begin + kLeastCells / width());
    return end == group_ends_.end() ? schema_.rows : *end;
  }

  std::span<const ColumnBlock> load(std::span<const std::size_t> fields, std::size_t begin,
                                    std::size_t end) override {
    std::string request;
    for (const std::size_t word : {begin, end}) put_stream_word(request, word);
    for (const std::size_t field : fields) put_stream_word(request, field);
    blocks_.clear();
    for (std::string_view answer = helper_.ask(request); begin < end;
         begin = blocks_.back().end()) {
      blocks_.push_back(take_column_block(answer, schema_, fields));
      blocks_.back().first_row = begin;
    }
    return blocks_;
  }

 private:
  std::size_t width() const { return std::max<std::size_t>(schema_.fields.size(), 1); }

  ArrowHelper helper_;
  ColumnSchema schema_;
  std::vector<std::size_t> file_starts_;
  std::vector<std::size_t> group_ends_;
  std::vector<ColumnBlock> blocks_;
};

}  // namespace

std::unique_ptr<ColumnSource> open_parquet(const std::string& name, const std::string& path,
                                           const std::vector<std::string>& files,
                                           const ObjectCache* objects) {
  return std::make_unique<ParquetSource>(name, path, files, objects);
}

void check_parquet_writer(const std::string& name) {
  ArrowHelper("check", name).finish([](std::string_view /*bytes*/) {});
}

void write_parquet(const std::function<void(const ByteSink&)>& write, const ByteSink& sink) {
  ArrowHelper helper("write", "the Parquet output");
  write([&](std::string_view bytes) { helper.send(bytes, sink); });
  helper.finish(sink);
}

}  // namespace understudy::engine
