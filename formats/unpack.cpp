#include "formats/unpack.hpp"

#include <memory>
#include <utility>

#include "formats/compression.hpp"
#include "formats/encodings.hpp"
#include "formats/foreign_formats.hpp"
#include "formats/text_lines.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{256} << 10;

// A server may compress an archive once more. An archive that holds itself must come to an end.
constexpr int kMostLayers = 3;

struct Unpacking {
  const std::string& encoding;
  std::set<std::string>& packings;
  const ByteSink& sink;
};

// Looks at the start of its bytes, and either passes them on or undoes one layer of them.
class Layer final : public Stage {
 public:
  Layer(const Unpacking& unpacking, int depth, bool transcoded)
      : unpacking_(unpacking), depth_(depth), transcoded_(transcoded) {}

  void put(std::string_view bytes) override {
    if (chosen_) return pass_on(bytes);
    if (start_.append(bytes).size() >= kSignatureBytes) choose();
  }

  void end() override {
    if (!chosen_) choose();
    if (!undo_) return;
    undo_->end();
    inner_->end();
  }

 private:
  void choose() {
    chosen_ = true;
    const std::string_view start = std::string_view(start_).substr(0, kSignatureBytes);
    const ByteSink inward = [this](std::string_view bytes) { inner_->put(bytes); };
    const char* compression = transcoded_ ? nullptr : compression_of(start);
    const std::string encoding = compression == nullptr ? encoding_of(start) : "";
    if (compression != nullptr) {
      if (depth_ == kMostLayers)
        throw BadBytes("this is compressed again and again; unpack it first");
      undo_ = make_decompressor(compression, inward);
    } else if (!encoding.empty()) {
      undo_ = make_transcoder(encoding, inward);
    } else {
      check_plain(start);
      is_text_ = !is_numpy(start);
      return pass_on(without_byte_order_mark(start_));
    }
    unpacking_.packings.insert(compression != nullptr ? compression : encoding);
    inner_ = std::make_unique<Layer>(unpacking_, depth_ + 1, compression == nullptr);
    pass_on(start_);
  }

  std::string encoding_of(std::string_view start) const {
    if (transcoded_ || is_numpy(start) || foreign_signature(start)) return "";
    const char* wide = wide_encoding_of(start);
    return wide != nullptr && unpacking_.encoding.empty() ? wide : unpacking_.encoding;
  }

  // A small archive must not fill the disk with one line.
  void pass_on(std::string_view bytes) {
    if (undo_) return undo_->put(bytes);
    const std::size_t end = is_text_ ? bytes.find_last_of("\r\n") : 0;
    line_bytes_ = end == kNowhere ? line_bytes_ + bytes.size() : bytes.size() - end;
    if (line_bytes_ > kMostLineBytes + 1)
      throw BadBytes("a line is longer than the limit of 64 MiB");
    if (!bytes.empty()) unpacking_.sink(bytes);
  }

  const Unpacking& unpacking_;
  int depth_;
  bool transcoded_;
  bool chosen_ = false;
  bool is_text_ = false;
  std::string start_;
  std::size_t line_bytes_ = 0;
  std::unique_ptr<Stage> undo_;
  std::unique_ptr<Layer> inner_;
};

}  // namespace

bool is_packed(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, kSignatureBytes);
  return compression_of(start) != nullptr ||
         (!is_numpy(start) && wide_encoding_of(start) != nullptr);
}

void check_plain(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, kSignatureBytes);
  if (is_numpy(start)) return;
  if (const auto what = foreign_signature(start)) throw BadBytes(*what);
  if (const auto what = binary_data(start)) throw BadBytes(*what);
}

void unpack(std::string_view bytes, const std::string& encoding, std::set<std::string>& packings,
            const ByteSink& sink) {
  const Unpacking unpacking{encoding, packings, sink};
  Layer outer(unpacking, 0, false);
  for (std::size_t done = 0; done < bytes.size(); done += kPieceBytes) {
    outer.put(bytes.substr(done, kPieceBytes));
  }
  outer.end();
}

}  // namespace understudy::engine
