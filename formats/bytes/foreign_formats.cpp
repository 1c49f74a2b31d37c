#include "formats/bytes/foreign_formats.hpp"

#include <array>

#include "formats/text/text_lines.hpp"

namespace understudy::engine {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  const char* what;
};

constexpr const char* kExcel =
    "an Excel workbook; save the sheet as CSV, or convert it with "
    "pandas.read_excel(FILE).to_csv('data.csv', index=False)";

// A signature that starts with letters includes a non-text byte, so that no text matches it.
constexpr std::array kSignatures{
    Signature{"PARE\x15", "an encrypted Parquet file; save it without encryption"},
    Signature{"\xd0\xcf\x11\xe0", kExcel},
    Signature{"ARROW1\0"sv, "an Arrow or Feather file; export it as Parquet or CSV"},
    Signature{"\x89HDF", "an HDF5 file; export it as CSV or .npy"},
    Signature{"SQLite format 3\0"sv, "an SQLite database; export it with sqlite3 -csv"},
    Signature{"7z\xbc\xaf", "a 7-Zip archive; unpack it first"},
};

// Spreadsheets are zip files too.
const char* what_zip_holds(std::string_view start) {
  const auto names = [&](std::string_view part) { return start.find(part) != kNowhere; };
  if (names("[Content_Types].xml") || names("xl/work") || names("docProps/")) return kExcel;
  return names("opendocument.spreadsheet") ? "an OpenDocument spreadsheet; save it as CSV"
                                           : nullptr;
}

const char* language_of(std::string_view text) {
  std::string start = lower_case(text.substr(0, 200));
  std::ranges::replace_if(
      start, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  std::vector<std::string_view> words = first_words(start, 3);
  words.resize(3);
  const auto opens = [](std::string_view word) { return word.find('{') != kNowhere; };
  if (words[0] == "*vertices" || words[0] == "*network") return "a Pajek file";
  for (const std::string_view tag : {"<?xml", "<graphml", "<gexf", "<!doctype", "<html"}) {
    if (words[0].starts_with(tag)) return "XML or HTML, such as GraphML, GEXF or a web page";
  }
  if ((words[0] == "graph" && words[1] == "[") || words[0] == "graph[" ||
      (words[0] == "creator" && words[1].starts_with('"'))) {
    return "a GML file";
  }
  if (is_among(words[0].substr(0, words[0].find('{')), {"graph", "digraph", "strict"}) &&
      std::ranges::any_of(words, opens)) {
    return "a Graphviz file";
  }
  const bool json = is_among(words[0], {"{", "[", "[{"}) || words[0].starts_with("{\"") ||
                    words[0].starts_with("[{\"") || words[0].starts_with("[[");
  return json ? "JSON" : nullptr;
}

}  // namespace

bool is_numpy(std::string_view start) { return start.starts_with("\x93NUMPY"); }

// A text could start with the four letters too.
bool is_parquet(std::string_view start) {
  return start.starts_with("PAR1") && (start.starts_with("PAR1\x15") || start.ends_with("PAR1") ||
                                       binary_data(start.substr(0, kSignatureBytes)));
}

std::optional<std::string> foreign_signature(std::string_view start) {
  if (const char* what = start.starts_with("PK\x03\x04") ? what_zip_holds(start) : nullptr)
    return std::string("this is ") + what;
  for (const auto& [bytes, what] : kSignatures) {
    if (start.starts_with(bytes)) return std::string("this is ") + what;
  }
  if (!is_parquet(start)) return std::nullopt;
  return "this is Parquet, which is read only from a plain file or a folder of such files; unpack "
         "it, or name the file itself";
}

std::optional<std::string> binary_data(std::string_view start) {
  const std::size_t controls = std::ranges::count_if(start, [](unsigned char byte) {
    return byte < ' ' && "\t\n\r\f\x1a\x1b"sv.find(static_cast<char>(byte)) == kNowhere;
  });
  if (controls < 2 || controls * 32 <= start.size()) return std::nullopt;
  return "this is binary data in an unsupported format; if it is text, set its --encoding, such as "
         "UTF-16LE";
}

std::optional<std::string> foreign_language(std::string_view text) {
  for (std::string_view rest = text; !rest.empty(); text = rest) {
    const std::string_view line = trim(take_line(rest));
    if (line.starts_with("version https://git-lfs")) {
      return "this is a Git LFS pointer, not the file itself; fetch it with git lfs pull";
    }
    if (!line.empty() && !line.starts_with('%') && !line.starts_with('#')) break;
  }
  const char* language = language_of(text);
  if (language == nullptr) return std::nullopt;
  return std::string("this is ") + language +
         ", which is not read; export it as CSV, or use --format csv if it already is CSV";
}

}  // namespace understudy::engine
