// The HTML and SVG that the pages of `report` and `bench` share, with their one style sheet.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace understudy::engine {

/// For the text or a quoted attribute of an HTML or SVG element. What is not UTF-8 is replaced,
/// since an SVG file with one such byte is not shown at all.
std::string escaped(std::string_view text);

/// A whole HTML page around the markup of `body`. It may run no script and load nothing.
std::string html_page(std::string_view title, std::string_view body);

/// A table whose first row holds the headings. The cells are text, not markup.
std::string html_table(const std::vector<std::vector<std::string>>& rows);

/// An SVG element that can also stand alone as a file.
std::string svg_image(double width, double height, std::string_view body);

}  // namespace understudy::engine
