// Bytes as other programs write them.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace understudy::testing {

std::string gzip(std::string_view bytes);
std::string zstd(std::string_view bytes);
std::string lz4(std::string_view bytes);
std::string bzip2(std::string_view bytes);
std::string xz(std::string_view bytes);

/// Names and bytes. A name that ends in '/' is a folder.
using Members = std::vector<std::pair<std::string, std::string_view>>;
std::string tar(const Members& members);
std::string zip(const Members& members);

/// UTF-8 `text` in an encoding of iconv.
std::string encoded(std::string text, const char* encoding);

/// What numpy.save writes for `values`, which are in the order of the file. `descr` and `shape` are
/// Python literals, and a '>' in the first makes the values big-endian.
template <class T>
std::string npy(const std::string& descr, const std::string& shape, const std::vector<T>& values,
                bool fortran_order = false) {
  std::string header = "{'descr': " + descr +
                       ", 'fortran_order': " + (fortran_order ? "True" : "False") +
                       ", 'shape': " + shape + ", }";
  header.resize(117, ' ');
  std::string bytes = std::string("\x93NUMPY\1\0\x76\0", 10) + header + "\n";
  for (const T& value : values) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    if (descr.find('>') != std::string::npos) std::reverse(bytes.end() - sizeof value, bytes.end());
  }
  return bytes;
}

}  // namespace understudy::testing
