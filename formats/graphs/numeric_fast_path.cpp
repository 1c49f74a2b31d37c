#include "formats/graphs/numeric_fast_path.hpp"

#include <bit>
#include <cstring>
#include <limits>

#include "formats/text/cells.hpp"

namespace understudy::engine {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t kEachByte = 0x0101010101010101;

// No read goes further than this from the start of a line, except in `skip_rest`.
constexpr std::ptrdiff_t kLookAhead = 64;

std::uint64_t load_word(const char* text) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

// Eight characters, with each digit turned into its value.
std::uint64_t load_digits(const char* text) { return load_word(text) ^ ('0' * kEachByte); }

unsigned count_digits(std::uint64_t word) {
  return std::countr_zero(((word + 0x76 * kEachByte) | word) & (0x80 * kEachByte)) / 8;
}

// The value of the first `count` digits, 1 to 8: pairs are joined, then fours, then all.
std::uint64_t value_of(std::uint64_t word, unsigned count) {
  word <<= 64 - 8 * count;
  word = (word * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
  word = (word * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
  return (word * (std::uint64_t{10000} << 32 | 1)) >> 32;
}

// Continues after the first eight digits of an id.
const char* parse_long_id(const char* text, std::int64_t& id) {
  static constexpr std::array<std::uint64_t, 9> kPowers{1,      10,      100,      1000,     10000,
                                                        100000, 1000000, 10000000, 100000000};
  constexpr unsigned kMostDigits = 19;
  auto value = static_cast<std::uint64_t>(id);
  unsigned digits = 8;
  for (unsigned count = 8; count == 8 && digits <= kMostDigits; digits += count) {
    const std::uint64_t word = load_digits(text + digits);
    count = count_digits(word);
    if (count != 0) value = value * kPowers[count] + value_of(word, count);
  }
  if (digits > kMostDigits || value > std::numeric_limits<std::int64_t>::max()) return nullptr;
  id = static_cast<std::int64_t>(value);
  return text + digits;
}

// Returns the end of the id, or null.
[[gnu::always_inline]] inline const char* parse_plain_id(const char* text, std::int64_t& id) {
  const std::uint64_t word = load_digits(text);
  const unsigned count = count_digits(word);
  if (count == 0 || (*text == '0' && count > 1)) [[unlikely]]
    return nullptr;
  id = static_cast<std::int64_t>(value_of(word, count));
  return count < 8 ? text + count : parse_long_id(text, id);
}

// Returns the start of the next line, or null.
const char* skip_rest(const char* text, const char* end, PlainForm form) {
  if (*text == form.delimiter && form.more_fields) {
    while (end - text > 2 && *text != '\n' && *text != '\r' && *text != '"') ++text;
  }
  if (*text == '\r') ++text;
  return *text == '\n' ? text + 1 : nullptr;
}

// Returns the end of the weight, or null.
const char* parse_plain_weight(const char* text, const char* end, double& weight) {
  const std::uint64_t word = load_digits(text);
  const unsigned count = count_digits(word);
  if (count == 0) return nullptr;
  if (text[count] == '\n') {
    weight = static_cast<double>(value_of(word, count));
    return text + count;
  }
  const char* next = take_number({text, end}, weight);
  return next != nullptr && end - next > 2 ? next : nullptr;
}

const char* parse_weighted(const char* text, const char* end, PlainForm form, EdgeBatch& batch) {
  IdEdge* edge = batch.edges.data() + batch.size;
  for (double* weight = batch.weights.data() + batch.size; end - text >= kLookAhead;
       ++edge, ++weight) {
    const char* next = parse_plain_id(text, edge->source);
    if (next == nullptr || *next != form.delimiter) break;
    next = parse_plain_id(next + 1, edge->target);
    if (next == nullptr || *next != form.delimiter) break;
    next = parse_plain_weight(next + 1, end, *weight);
    if (next != nullptr) next = skip_rest(next, end, form);
    if (next == nullptr) break;
    text = next;
  }
  batch.size = edge - batch.edges.data();
  return text;
}

const char* parse_pairs(const char* text, const char* end, PlainForm form, EdgeBatch& batch) {
  IdEdge* edge = batch.edges.data() + batch.size;
  for (; end - text >= kLookAhead; ++edge) {
    const char* next = parse_plain_id(text, edge->source);
    if (next == nullptr || *next != form.delimiter) break;
    next = parse_plain_id(next + 1, edge->target);
    if (next == nullptr) break;
    next = *next == '\n' ? next + 1 : skip_rest(next, end, form);
    if (next == nullptr) break;
    text = next;
  }
  batch.size = edge - batch.edges.data();
  return text;
}

// The end of a run of ASCII that holds no delimiter, and no byte below '$' (whitespace, quotes,
// '#'). It is null if the run is empty, long, or near to `end`.
[[gnu::always_inline]] inline const char* find_plain_word(const char* text, const char* end,
                                                          char delimiter) {
  constexpr std::ptrdiff_t kLongest = 256;
  const std::uint64_t delimiters = static_cast<unsigned char>(delimiter) * kEachByte;
  for (const char* at = text; end - at >= kLookAhead && at - text < kLongest; at += 8) {
    const std::uint64_t word = load_word(at);
    // A borrow can set a false mark only after a true one, so the first mark is right.
    const std::uint64_t marks =
        (word | (word - '$' * kEachByte) | ((word ^ delimiters) - kEachByte)) & (0x80 * kEachByte);
    if (marks == 0) continue;
    at += std::countr_zero(marks) / 8;
    return at != text ? at : nullptr;
  }
  return nullptr;
}

}  // namespace

const char* parse_plain_lines(const char* text, const char* end, PlainForm form, EdgeBatch& batch) {
  return form.weighted ? parse_weighted(text, end, form, batch)
                       : parse_pairs(text, end, form, batch);
}

const char* parse_plain_words(const char* text, const char* end, PlainForm form,
                              PlainWords& words) {
  const char* middle = find_plain_word(text, end, form.delimiter);
  if (middle == nullptr || *middle != form.delimiter || *text == '%') return nullptr;
  const char* next = find_plain_word(middle + 1, end, form.delimiter);
  if (next == nullptr) return nullptr;
  words.ids = {std::string_view(text, middle), std::string_view(middle + 1, next)};
  if (form.weighted) {
    next = *next == form.delimiter ? parse_plain_weight(next + 1, end, words.weight) : nullptr;
  }
  return next != nullptr ? skip_rest(next, end, form) : nullptr;
}

}  // namespace understudy::engine
